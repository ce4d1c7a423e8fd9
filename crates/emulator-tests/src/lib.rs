//! An operator whose kernel runs a test's own code.

use std::sync::Mutex;

use ascend_ops::Parallel;

ascend_ops::include_ops!();

type Hook = Box<dyn FnOnce(&dyn Parallel) + Send>;

static HOOK: Mutex<Option<Hook>> = Mutex::new(None);

/// Has the next kernel call `hook`, with its threads, before it computes.
pub fn in_next_kernel(hook: impl FnOnce(&dyn Parallel) + Send + 'static) {
    *HOOK.lock().unwrap() = Some(Box::new(hook));
}

fn reference(mut call: ops::hooked::Call) -> ascend_ops::Result<()> {
    let hook = HOOK.lock().unwrap().take();
    if let Some(hook) = hook {
        hook(call.parallel);
    }
    for (index, x) in call.x.to_f64().into_iter().enumerate() {
        call.y.set(index, x + 1.0);
    }
    Ok(())
}
