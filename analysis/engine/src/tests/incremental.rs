//! What an edit makes salsa run again, and what it keeps.

use std::path::Path;
use std::sync::{Arc, Mutex};

use salsa::{Database, EventKind};

use crate::{CompileMode, ConfigChoice, Detail, Engine, Outcome, Overrides};

struct Editor {
    engine: Engine,
    executed: Arc<Mutex<Vec<salsa::IngredientIndex>>>,
}

impl Editor {
    fn new() -> Self {
        let executed = Arc::new(Mutex::new(Vec::new()));
        let log = executed.clone();
        let observer = move |event: salsa::Event| {
            if let EventKind::WillExecute { database_key } = event.kind {
                log.lock().unwrap().push(database_key.ingredient_index());
            }
        };
        let overrides = Overrides {
            config: ConfigChoice::None,
            compile: Some(CompileMode::Never),
            ..Overrides::default()
        };
        Self { engine: Engine::observed(overrides, Some(Box::new(observer))), executed }
    }

    fn check(&mut self, text: &str) -> Outcome {
        let path = Path::new("/untitled/kernels.cu");
        self.executed.lock().unwrap().clear();
        self.engine.set_buffer(path, text.into());
        self.engine.snapshot().check_open_file(path, Detail::Reports).unwrap()
    }

    /// How often the last check ran the evaluator on a kernel, and on host code.
    fn evaluations(&self) -> [usize; 2] {
        let executed = self.executed.lock().unwrap();
        let names = || executed.iter().map(|&query| self.engine.db.ingredient_debug_name(query));
        ["evaluate_kernel", "evaluate_host"]
            .map(|wanted| names().filter(|name| name == wanted).count())
    }
}

fn source(helper: &str, first: &str) -> String {
    format!(
        "__device__ int position() {{ return {helper}; }}
        __global__ void first(float* data) {{ {first} }}
        __global__ void second(float* data) {{ data[position()] = 2; }}
        __global__ void third(float* data) {{ data[threadIdx.x * 8] = __LINE__; }}
        void run(float* data) {{
            first<<<9, 64>>>(data); second<<<9, 64>>>(data); third<<<9, 64>>>(data);
        }}"
    )
}

#[test]
fn an_edit_evaluates_only_the_kernels_that_it_changes() {
    let mut editor = Editor::new();
    let before = editor.check(&source("threadIdx.x", "data[0] = 1;"));
    assert_eq!(editor.evaluations(), [3, 1]);

    let after = editor.check(&source("threadIdx.x", "\n\ndata[threadIdx.x] = 1;"));
    assert_eq!(editor.evaluations(), [1, 0]);
    assert_eq!(after.findings[0].span.start.line, before.findings[0].span.start.line + 2);

    editor.check(&source("threadIdx.x", "/* a comment */ data[threadIdx.x] = 1;"));
    assert_eq!(editor.evaluations(), [0, 0]);

    editor.check(&source("threadIdx.x + 1", "data[threadIdx.x] = 1;"));
    assert_eq!(editor.evaluations(), [1, 0]);
}

#[test]
fn the_database_stops_growing_under_edits() {
    let mut editor = Editor::new();
    let mut slots_after = |edits: std::ops::Range<u32>| {
        for edit in edits {
            editor.check(&source("threadIdx.x", &format!("data[{edit}] = 1;")));
        }
        let usage = <dyn Database>::memory_usage(&mut editor.engine.db);
        usage.structs.iter().map(|ingredient| ingredient.count()).sum::<usize>()
    };
    // salsa reuses slots within each of its shards, of which a larger machine has more.
    let (early, late) = (slots_after(0..500), slots_after(500..1000));
    assert!(late < early + 250, "{early} slots grew to {late}");
}

#[test]
fn tables_that_outlive_edits_give_what_fresh_ones_do() {
    let source = |step: u32, scale: u32, shift: u32| {
        format!(
            "constexpr __device__ int step() {{ return {step}; }}
            template <int N> struct Stride {{ static constexpr int value = N; }};
            template <class S, class F> __device__ int at(F f) {{ return f(threadIdx.x * S::value * {scale}); }}
            template <class T> __global__ void k(T* data) {{
                data[at<Stride<step()>>([](int i) {{ return i << {shift}; }})] = 1;
            }}
            void run(float* data) {{ k<<<9, 64>>>(data); }}"
        )
    };
    let sectors = |outcome: Outcome| outcome.findings.first().map(|it| it.message.clone());
    let (mut editor, mut seen) = (Editor::new(), Vec::new());
    for (step, scale, shift) in [(1, 1, 0), (1, 1, 1), (1, 2, 1), (2, 2, 1), (2, 1, 0), (1, 1, 0)] {
        let text = source(step, scale, shift);
        seen.push(sectors(editor.check(&text)));
        assert_eq!(seen.last(), Some(&sectors(Editor::new().check(&text))), "{text}");
    }
    assert!(seen.windows(2).all(|pair| pair[0] != pair[1]), "{seen:?}");
}
