//! How communicators are made and destroyed.

use std::ffi::CStr;
use std::sync::{Barrier, OnceLock};

use ascend_ops_emulator::Rule;

use super::*;

impl Rank {
    /// Root info that the first rank to ask has made.
    fn root_info<'a>(&self, shared: &'a OnceLock<[u8; 4108]>) -> &'a [u8; 4108] {
        shared.get_or_init(|| {
            let mut info = [0; 4108];
            ok!(self, HcclGetRootInfo(&mut info));
            info
        })
    }

    fn split(&self, members: &[u32], id: u64) -> usize {
        let own = members.iter().position(|it| *it as usize == self.number);
        let size = members.len() as u32;
        let own = own.unwrap() as u32;
        let mut comm = NULL;
        let members = members.as_ptr();
        let config = config("");
        ok!(
            self,
            HcclCreateSubCommConfig(&self.comm, size, members, id, own, &config, &mut comm)
        );
        comm
    }

    /// Each rank's number in the whole, in the order of `comm`.
    fn gathered(&self, comm: usize) -> Vec<f32> {
        let mut size = 0_u32;
        ok!(self, HcclGetRankSize(comm, &mut size));
        let x = self.upload(&[self.number as f32]);
        let y = self.malloc(64);
        ok!(self, HcclAllGather(x, y, 1_u64, FP32, comm, self.stream));
        self.read(y, size as usize)
    }
}

#[test]
fn root_info_makes_a_named_communicator() {
    let info = OnceLock::new();
    let rig = ranks(3, |rank| {
        let own = 2 - rank.number as u32;
        let mut comm = NULL;
        ok!(
            rank,
            HcclCommInitRootInfoConfig(3, rank.root_info(&info), own, &config("tp"), &mut comm)
        );
        let mut told = 9_u32;
        let mut name = [1_u8; 128];
        ok!(rank, HcclGetRankId(comm, &mut told));
        ok!(rank, HcclGetCommName(comm, &mut name));
        assert_eq!((told, CStr::from_bytes_until_nul(&name)), (own, Ok(c"tp")));
        assert_eq!(rank.gathered(comm), [2.0, 1.0, 0.0]);
        ok!(rank, HcclCommDestroy(comm));
    });
    assert_eq!(rig.emulator.counts().communicators, 6);
    // Its memory has gone with the last rank.
    assert_eq!(
        c!(
            rig,
            HcclCommInitRootInfo(3, info.get().unwrap(), 0, &mut 0_usize)
        ),
        21
    );
}

#[test]
fn one_thread_can_make_and_drive_all_ranks() {
    let rig = Rig::of(Emulator::builder().devices(2));
    let mut info = [0_u8; 4108];
    ok!(rig, HcclGetRootInfo(&mut info));
    ok!(rig, HcclGroupStart());
    let queued = [0, 1].map(|device| {
        let rank = rig.guest(device);
        let mut comm = NULL;
        ok!(
            rank,
            HcclCommInitRootInfo(2, &info, device as u32, &mut comm)
        );
        let x = rank.upload(&[device as f32 + 1.0]);
        ok!(
            rank,
            HcclAllReduce(x, x, 1_u64, FP32, SUM, comm, rank.stream)
        );
        (rank.stream, x)
    });
    ok!(rig, HcclGroupEnd());
    for (stream, x) in queued {
        ok!(rig, aclrtSynchronizeStream(stream));
        assert_eq!(rig.try_read(x, 1), Ok(vec![3.0]));
    }
}

#[test]
fn sub_communicators_may_share_an_identifier_and_outlive_their_parent() {
    let all_split = Barrier::new(4);
    ranks(4, |rank| {
        let row = [[1, 0], [3, 2]][rank.number / 2];
        let column = [[0, 2], [1, 3]][rank.number % 2];
        ok!(rank, HcclCommDestroy(rank.split(&row, 7)));
        let comms = [rank.split(&row, 7), rank.split(&column, 7)];
        all_split.wait();
        ok!(rank, HcclCommDestroy(rank.comm));
        for (comm, members) in comms.into_iter().zip([row, column]) {
            assert_eq!(rank.gathered(comm), members.map(|member| member as f32));
        }
    });
}

#[test]
fn ranks_that_disagree_on_the_communicator_are_named() {
    for (places, problem) in [
        ([(3, 0), (3, 0)], "two ranks ask to be rank 0"),
        ([(2, 0), (3, 1)], "asks for"),
    ] {
        let info = OnceLock::new();
        let rig = ranks(2, |rank| {
            let (size, own): (u32, u32) = places[rank.number];
            let status = c!(
                rank,
                HcclCommInitRootInfo(size, rank.root_info(&info), own, &mut 0_usize)
            );
            assert_eq!(status, E_PARA);
            assert_has(&rank.error_text().unwrap(), &[problem, "[rank-mismatch]"]);
        });
        assert_eq!(rig.emulator.take_misuses().len(), 2);
    }
}

#[test]
fn wrong_arguments_make_no_communicator() {
    let rig = Rig::of(Emulator::builder().devices(2));
    let mut comms = [NULL; 2];
    let mut info = [0_u8; 4108];
    let made = comms.as_mut_ptr();
    let bad = |status, expected| rig.refused(status, expected, Rule::BadArgument);
    bad(c!(rig, HcclCommInitRootInfo(1, &info, 0, made)), E_PARA);
    ok!(rig, HcclGetRootInfo(&mut info));
    bad(c!(rig, HcclCommInitRootInfo(1, &info, 1, made)), E_PARA);
    bad(c!(rig, HcclCommInitRootInfo(1, &info, 0, NULL)), E_PTR);
    bad(
        c!(
            rig,
            HcclCommInitRootInfoConfig(1, &info, 0, &[0_u8; 160], made)
        ),
        E_PARA,
    );
    assert_eq!(
        c!(rig, HcclCommInitRootInfo(65, &info, 0, made)),
        E_NOT_SUPPORT
    );
    bad(c!(rig, HcclCommInitAll(2, &[1, 1], made)), E_PARA);
    assert_eq!(c!(rig, HcclCommInitAll(2, &[0, 2], made)), E_PARA);
    assert_eq!(rig.emulator.counts().communicators, 0);

    ok!(rig, HcclCommInitAll(2, &[0, 1], made));
    for members in [[0, 0], [0, 2], [1, 0]] {
        let status = c!(
            rig,
            HcclCreateSubCommConfig(made, 2, &members, 1_u64, 0, &config(""), &mut 0_usize)
        );
        bad(status, E_PARA);
    }
    rig.refused(
        c!(rig, HcclBarrier(comms[1], rig.stream)),
        E_PARA,
        Rule::WrongContext,
    );
    ok!(rig, HcclCommDestroy(comms[0]));
    rig.refused(c!(rig, HcclCommDestroy(comms[0])), E_PARA, Rule::DeadHandle);
}
