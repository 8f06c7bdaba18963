//! Names of targets.

use gpulint_hardware::{Target, Variant, Vendor};

use crate::target;

#[test]
fn every_target_reads_back_from_its_name() {
    for each in
        Target::architectures().chain(Target::cards()).chain(["sm_90a", "sm_100f"].map(target))
    {
        assert_eq!(target(&each.to_string()), each);
        assert_eq!(
            serde_json::from_value::<Target>(serde_json::to_value(each).unwrap()).unwrap(),
            each
        );
    }
}

#[test]
fn other_spellings_are_understood() {
    let spellings =
        ["compute_86", "SM86", "8.6", "9.0a", "RTX 4090", "H100_PCIe", "gfx942:sramecc+:xnack-"];
    let names = ["sm_86", "sm_86", "sm_86", "sm_90a", "rtx4090", "h100-pcie", "gfx942"];
    assert_eq!(spellings.map(|spelling| target(spelling).to_string()), names);
}

#[test]
fn a_suffix_is_accepted_only_where_it_exists() {
    assert_eq!(target("sm_120f").variant(), Variant::Family);
    for name in ["sm_80a", "sm_90f", "sm_61", "sm_", ""] {
        assert!(name.parse::<Target>().is_err(), "{name}");
    }
}

#[test]
fn the_error_suggests_a_name_and_lists_the_choices() {
    let message = "rtx409".parse::<Target>().unwrap_err().to_string();
    assert!(
        message.starts_with("unknown target `rtx409` (did you mean `rtx4090`?); use one of sm_70,"),
        "{message}"
    );
}

#[test]
fn an_architecture_stands_for_its_best_known_card() {
    assert_eq!(target("sm_90a").card().unwrap().name, "h100");
    assert_eq!(target("sm_80").card().unwrap().name, "a100");
    assert_eq!(target("h100").card().unwrap().multiprocessors, 132);
    assert_eq!(target("h100").architecture(), target("sm_90"));
}

#[test]
fn amd_targets_have_their_own_lanes_and_words() {
    let (cdna, rdna) = (target("mi300x"), target("gfx1100"));
    assert_eq!(
        (cdna.vendor(), cdna.compute_capability(), cdna.is_measured()),
        (Vendor::Amd, None, false)
    );
    assert_eq!((cdna.lanes(), cdna.words().multiprocessor), (64, "CU"));
    assert_eq!((rdna.lanes(), rdna.words().multiprocessor), (32, "WGP"));
}
