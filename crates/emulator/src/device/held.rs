//! Writes to pinned memory by work that has run ahead of the host. The host reads such memory
//! without telling us, so they are held back until it waits, and a missing wait shows every time.

use super::address::Address;
use super::heap::Heap;
use super::transfer::Transfer;
use crate::handle::Handle;
use crate::rules::Rules;
use crate::status::Outcome;

struct Write {
    /// The stream of the work, and its position there.
    work: (Handle, u64),
    to: Address,
    bytes: Vec<u8>,
}

/// In the order in which they have run.
#[derive(Default)]
pub(crate) struct HeldWrites(Vec<Write>);

fn address(bytes: *const u8) -> Address {
    Address(bytes.expose_provenance())
}

impl HeldWrites {
    /// Runs a queued transfer so that later work sees its effect, and the host does not.
    pub fn run_ahead(
        &mut self,
        transfer: &Transfer,
        work: (Handle, u64),
        heap: &mut Heap,
        rules: &Rules,
    ) -> Outcome {
        let target = &transfer.accesses()[0];
        let source = &transfer.source()[0];
        if !target.start.is_device() {
            let mut bytes = vec![0; target.len()];
            transfer
                .redirected(address(bytes.as_mut_ptr()))
                .run(heap, rules)?;
            let to = target.start;
            self.0.push(Write { work, to, bytes });
            return Ok(());
        }
        transfer.run_queued(heap, rules)?;
        for Write { to, bytes, .. } in &self.0 {
            let start = source.start.max(*to);
            let end = source.end.min(to.plus(bytes.len()));
            if start < end {
                let into = target.start.plus(start.0 - source.start.0);
                let from = address(bytes[start.0 - to.0..].as_ptr());
                Transfer::copy(into, from, end.0 - start.0).run(heap, rules)?;
            }
        }
        Ok(())
    }

    /// Ends a transfer that has run ahead, when the host waits for it.
    pub fn release(
        &mut self,
        transfer: &Transfer,
        work: (Handle, u64),
        heap: &mut Heap,
        rules: &Rules,
    ) -> Outcome {
        let Some(index) = self.0.iter().position(|write| write.work == work) else {
            return transfer.check_source(rules);
        };
        let Write { to, bytes, .. } = self.0.remove(index);
        heap.require_live(to)?;
        Transfer::copy(to, address(bytes.as_ptr()), bytes.len()).run(heap, rules)
    }
}
