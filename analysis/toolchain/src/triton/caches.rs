//! The folders in which Triton and TorchInductor keep their caches, by the rules of Python's library.

use std::path::{Path, PathBuf};

use uzers::os::unix::UserExt;

use super::TritonEntry;
use crate::Environment;
use crate::files::absolute;

/// The variables that `getpass.getuser` and `tempfile.gettempdir` read, in their order.
const USER_NAMES: [&str; 4] = ["LOGNAME", "USER", "LNAME", "USERNAME"];
const TEMPORARY_FOLDERS: [&str; 3] = ["TMPDIR", "TEMP", "TMP"];

impl TritonEntry {
    /// The caches that Triton and TorchInductor write in this environment.
    pub fn user_caches(environment: &Environment) -> Vec<PathBuf> {
        let value = |name| environment.value(name).filter(|value| !value.is_empty());
        // A cache is only read, so a relative path is as safe as any.
        let folder = |name| value(name).map(|path| absolute(Path::new(path)));
        let account = || uzers::get_user_by_uid(uzers::get_current_uid());
        let triton = folder("TRITON_CACHE_DIR").or_else(|| {
            let home = folder("TRITON_HOME").or_else(|| folder("HOME"));
            Some(home.or_else(|| Some(account()?.home_dir().to_owned()))?.join(".triton/cache"))
        });
        let inductor = folder("TORCHINDUCTOR_CACHE_DIR").unwrap_or_else(|| {
            let user = USER_NAMES.into_iter().find_map(value).cloned();
            let user = match user.or_else(|| Some(account()?.name().to_owned())) {
                Some(name) => name.to_string_lossy().replace(|c| r#"\/:*?"<>|"#.contains(c), "_"),
                None => format!("uid_{}", uzers::get_current_uid()),
            };
            let temporary = TEMPORARY_FOLDERS.into_iter().filter_map(folder).find(|it| it.is_dir());
            temporary.unwrap_or_else(|| "/tmp".into()).join(format!("torchinductor_{user}"))
        });
        triton.into_iter().chain([inductor]).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    #[ignore = "needs the installed tools"]
    fn the_folders_are_those_that_python_chooses() {
        let script = "import getpass, pathlib, tempfile\n\
                      print(pathlib.Path.home() / '.triton/cache')\n\
                      print(tempfile.gettempdir() + '/torchinductor_' + getpass.getuser())";
        let scratch = tempfile::tempdir().unwrap();
        let scratch = scratch.path().to_str().unwrap();
        for variables in [
            &[][..],
            &[("USER", "second"), ("LOGNAME", "first"), ("HOME", scratch)],
            &[("USER", ""), ("USERNAME", "last"), ("TMPDIR", "/missing/folder"), ("TMP", scratch)],
        ] {
            let mut python = Command::new("python3");
            python.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
            let printed = python.envs(variables.iter().copied()).args(["-c", script]).output();
            let printed = String::from_utf8(printed.unwrap().stdout).unwrap();
            let environment = (variables.iter())
                .fold(Environment::default(), |all, (name, value)| all.with(name, value));
            let expected: Vec<_> = printed.lines().map(PathBuf::from).collect();
            assert_eq!(TritonEntry::user_caches(&environment), expected);
        }
    }
}
