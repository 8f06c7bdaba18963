//! The IR of memory, synchronisation and control instructions.

use gpulint_ir::{
    Async, BranchKind, Feature, FragmentRole, MbarrierOp, Note, Op, Operand, Space, Sync,
    Terminator, Type,
};

use crate::{entry, kernel_of, ops};

fn ops_of(body: &str) -> Vec<Op> {
    let kernel = kernel_of(body);
    assert_eq!(kernel.unknown, [], "{body}");
    ops(entry(&kernel)).cloned().collect()
}

fn last_op(body: &str) -> Op {
    ops_of(body).pop().unwrap()
}

fn syncs(body: &str) -> Vec<Sync> {
    ops_of(body)
        .into_iter()
        .filter_map(|op| if let Op::Sync(sync) = op { Some(sync) } else { None })
        .collect()
}

#[test]
fn a_vector_load_is_one_request() {
    let Op::Load { to, access } =
        last_op("ld.global.nc.L2::128B.v4.f32 {%f1, %f2, _, %f4}, [%rd1+-16];")
    else {
        panic!("no load");
    };
    assert_eq!(
        (to.len(), access.ty, access.align, access.space),
        (4, Type::F32, 16, Some(Space::Global))
    );
    let wide = last_op("{ .reg .b128 q; st.relaxed.gpu.b128 [%rd1], q; }");
    let Op::Store { values, access } = wide else { panic!("no store") };
    assert_eq!((values.len(), access.is_volatile, access.space), (2, true, None));
}

#[test]
fn only_barrier_zero_for_all_threads_is_a_block_barrier() {
    assert_eq!(
        syncs("bar.sync 0; barrier.cta.sync.aligned 0; bar.red.popc.u32 %r1, 0, %p1;"),
        [Sync::Block; 3]
    );
    let others =
        "bar.sync 1; bar.sync 0, 128; bar.arrive 0, 64; barrier.sync %r1; barrier.cluster.wait;";
    let named = |number, threads: Option<i64>, waits| Async::NamedBarrier {
        number: Operand::Int(number),
        threads: threads.map(Operand::Int),
        waits,
    };
    let others: Vec<_> = others.split_inclusive(';').map(last_async).collect();
    assert_eq!(
        others[..3],
        [named(1, None, true), named(0, Some(128), true), named(0, Some(64), false)]
    );
    assert!(matches!(
        others[3..],
        [Async::NamedBarrier { number: Operand::Register(_), .. }, Async::ClusterWait]
    ));
}

fn last_async(text: &str) -> Async<Operand> {
    let Op::Async { op, .. } = last_op(text) else { panic!("{text}") };
    *op
}

#[test]
fn a_tensor_copy_keeps_its_barrier_and_its_receivers() {
    let text = "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint \
                [128], [%rd1, {1, 2}], [64], 3, %rd2;";
    let Async::Copy(copy) = last_async(text) else { panic!("no copy") };
    assert_eq!(
        [copy.to, copy.from, copy.barrier, copy.multicast],
        [Some(128), None, Some(64), Some(3)].map(|it| it.map(Operand::Int))
    );
    assert!(matches!(
        last_async("mbarrier.arrive.expect_tx.shared.b64 _, [%rd1], 4096;"),
        Async::Mbarrier { op: MbarrierOp::Arrive, value: Operand::Int(1), .. }
    ));
}

#[test]
fn asynchronous_copies_keep_their_groups() {
    assert!(matches!(
        last_op("cp.async.cg.shared.global [%r1], [%rd1], 16, %r2;"),
        Op::AsyncCopy { bytes: 16, .. }
    ));
    let waits = |pending| Sync::AsyncWait { pending: Operand::Int(pending) };
    let found = syncs("cp.async.commit_group; cp.async.wait_group 2; cp.async.wait_all;");
    assert_eq!(found, [Sync::AsyncCommit, waits(2), Sync::AsyncCommit, waits(0)]);
}

#[test]
fn matrix_instructions_are_costed() {
    let store = last_op("stmatrix.sync.aligned.m8n8.x2.trans.shared.b16 [%r1], {%r2, %r3};");
    assert!(matches!(store, Op::Matrix { matrices: 2, is_store: true, .. }));
    let load = last_op("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r1, %r2, %r3, %r4}, [%r5];");
    assert!(matches!(load, Op::Matrix { to, matrices: 4, is_store: false, .. } if to.len() == 4));
    let Op::Fragment(tile) =
        last_op("wmma.load.b.sync.aligned.col.m32n8k16.shared.f16 {%r1, %r2}, [%r3];")
    else {
        panic!("no fragment");
    };
    assert_eq!(
        (tile.role, tile.shape, tile.stride, tile.element_bytes),
        (FragmentRole::B, [32, 8, 16], Operand::Int(16), 2)
    );
}

#[test]
fn hopper_and_blackwell_units_are_reported_and_may_synchronise() {
    let cases = [
        (
            "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes \
             [%r1], [%rd1, {%r2, %r3}], [%r4];",
            Feature::BulkCopy,
            true,
        ),
        ("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%r1], 128;", Feature::MemoryBarrier, true),
        ("mbarrier.try_wait.parity.shared::cta.b64 %p1, [%r1], %r2;", Feature::MemoryBarrier, true),
        (
            "wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3 \
             {%f1, %f2, %f3, %f4}, %rd1, %rd2, %p1, 1, 1;",
            Feature::Fp8,
            true,
        ),
        ("wgmma.wait_group.sync.aligned 0;", Feature::TensorCores, true),
        (
            "tcgen05.mma.cta_group::1.kind::f16 [%r1], %rd1, %rd2, %r2, %p1;",
            Feature::TensorCores,
            true,
        ),
        ("mov.u32 %r1, %cluster_ctarank;", Feature::Clusters, false),
        ("griddepcontrol.wait;", Feature::DependentLaunch, false),
    ];
    for (body, feature, synchronises) in cases {
        assert!(ops_of(body).contains(&Op::Note(Note::Feature(feature))), "{body}");
        assert_eq!(
            ops_of(body).iter().any(|op| matches!(op, Op::Async { op, .. } if op.synchronises())),
            synchronises,
            "{body}"
        );
    }
}

#[test]
fn only_guarded_jumps_are_branches() {
    let kernel = kernel_of("@%p1 add.s32 %r1, %r1, 1; @!%p1 bra done; @%p2 ret; done: ret;");
    let kinds: Vec<BranchKind> = (entry(&kernel).blocks.iter())
        .filter_map(|block| {
            if let Terminator::Branch { kind, .. } = block.terminator { Some(kind) } else { None }
        })
        .collect();
    assert_eq!(kinds, [BranchKind::Predicate, BranchKind::If, BranchKind::If]);
}

#[test]
fn an_unknown_instruction_says_whether_it_matters() {
    let kernel = kernel_of(
        "future.b32 %r1, %r2;
        future.b32 %r3, %r2;
        future.pred %p1;
        add.s32 %r4, %r1, 4; st.shared.b32 [%r4], %r3; @%p1 ret;",
    );
    let found: Vec<_> = kernel
        .unknown
        .iter()
        .map(|unknown| (&*unknown.opcode, unknown.line, unknown.feeds_address_or_branch))
        .collect();
    assert_eq!(
        found,
        [("future.b32", 2, true), ("future.b32", 3, false), ("future.pred", 4, true)]
    );
}

#[test]
fn a_loaded_value_is_a_pointer_only_if_an_address_is_based_on_it() {
    let body = "ld.param.u64 %rd1, [k_param_0]; ld.u64 %rd2, [%rd1]; ld.u64 %rd3, [%rd1+8];
        shl.b64 %rd4, %rd3, 2; add.s64 %rd5, %rd4, %rd2; st.b32 [%rd5], 0;";
    let loads = ops_of(body)
        .into_iter()
        .filter_map(|op| if let Op::Load { access, .. } = op { Some(access.ty) } else { None });
    assert_eq!(loads.collect::<Vec<_>>(), [Type::Pointer, Type::I64]);
}
