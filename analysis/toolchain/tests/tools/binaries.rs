//! Device code in the files that real compilers and linkers write.

use std::fs;

use gpulint_toolchain::{BinaryError, ImageKind, is_binary, read_images, read_resources};

use super::*;

const KERNEL: &str = "__global__ void __launch_bounds__(128) NAME(float* p) {
    __shared__ float tile[256]; tile[threadIdx.x] = p[0]; __syncthreads(); p[1] = tile[3];
}";

/// Each image as `module kind arch`, after checking that it holds the kernel.
pub fn contents(path: &Path) -> Vec<String> {
    assert!(is_binary(path));
    let images = read_images(path).unwrap();
    for image in &images {
        let bytes = image.contents().unwrap();
        if image.kind == ImageKind::Ptx {
            assert!(String::from_utf8_lossy(&bytes).contains(".entry"));
        } else {
            for kernel in read_resources(&bytes).unwrap() {
                assert_eq!(
                    (kernel.static_shared, kernel.max_threads),
                    (1024, Some(128)),
                    "{kernel:?}"
                );
                assert!(kernel.registers > 0);
            }
        }
    }
    images.iter().map(|image| format!("{} {:?} {}", image.module, image.kind, image.arch)).collect()
}

/// No prefix of the file, and no file with a changed byte, may panic.
pub fn damage(path: &Path) {
    let (whole, damaged) = (fs::read(path).unwrap(), path.with_extension("damaged"));
    for at in (0..whole.len()).step_by(whole.len() / 400 + 1).chain(0..128) {
        let changed = [&whole[..at], &[0xff], &whole[at + 1..]].concat();
        for bytes in [&whole[..at], &changed] {
            fs::write(&damaged, bytes).unwrap();
            for image in read_images(&damaged).unwrap_or_default() {
                let _ = image.contents().map(|bytes| read_resources(&bytes));
            }
        }
    }
    fs::write(&damaged, &whole[..whole.len() / 2]).unwrap();
    assert!(matches!(read_images(&damaged), Err(BinaryError::Damaged(_))));
}

#[test]
#[ignore = "needs the installed tools"]
fn every_container_of_nvcc_is_read() {
    let scratch = tempfile::tempdir().unwrap();
    let (folder, nvcc13, nvcc12) =
        (scratch.path(), tool("cuda13/bin/nvcc"), tool("cuda12/bin/nvcc"));
    fs::write(folder.join("k.cu"), KERNEL).unwrap();
    run(
        folder,
        nvcc13,
        "-c -DNAME=a -Xcompiler -fPIC -Xfatbin -compress-all \
         -gencode arch=compute_90a,code=[sm_90a,compute_90a] k.cu -o a.o",
    );
    run(folder, nvcc12, "-c -DNAME=b -Xcompiler -fPIC -arch=sm_70 k.cu -o b.o");
    run(folder, "ar", "rc both.a a.o b.o");
    run(folder, "g++", "-shared a.o b.o -o both.so");
    run(folder, "objcopy", "-O binary -j .nv_fatbin a.o a.fatbin");

    let sorted = |name: &str| {
        let mut images = contents(&folder.join(name));
        images.sort();
        images
    };
    let both = ["0 MachineCode sm_90a", "0 Ptx sm_90a", "1 MachineCode sm_70", "1 Ptx sm_70"];
    assert_eq!(sorted("a.o"), both[..2]);
    assert_eq!(sorted("a.fatbin"), both[..2]);
    assert_eq!(sorted("both.a"), both);
    assert_eq!(sorted("both.so"), both);

    for image in read_images(&folder.join("both.a")).unwrap() {
        assert_eq!(image.member.as_deref(), Some(["a.o", "b.o"][image.module]));
        if image.kind == ImageKind::MachineCode {
            assert_eq!(read_resources(&image.contents().unwrap()).unwrap().len(), 1);
            fs::write(folder.join("k.cubin"), image.contents().unwrap()).unwrap();
            assert_eq!(sorted("k.cubin"), [format!("0 MachineCode {}", image.arch)]);
        }
    }
    for name in ["k.cubin", "a.fatbin", "b.o"] {
        damage(&folder.join(name));
    }
}

#[test]
fn a_host_program_has_no_images_and_text_is_no_binary() {
    assert!(contents(Path::new("/bin/sh")).is_empty());
    assert_eq!(read_images(&repository("Cargo.toml")).unwrap_err(), BinaryError::UnknownFormat);
}
