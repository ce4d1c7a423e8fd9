//! Dtypes, their names and their rounding.

use ascend_ops::{Chip, DType, Device, Tensor, bf16, f16};

use crate::rig::assert_says;

fn encoded(dtype: DType, value: f64) -> u16 {
    let mut bytes = [0; 2];
    dtype.encode(value, &mut bytes, 0);
    u16::from_le_bytes(bytes)
}

#[test]
fn every_narrow_float_survives_and_every_tie_rounds_to_even() {
    let largest_finite = [
        (DType::F16, 0x7bff),
        (DType::BF16, 0x7f7f),
        (DType::F8E4M3, 0x7e),
        (DType::F8E5M2, 0x7b),
    ];
    for (dtype, largest) in largest_finite {
        let value = |bits: u16| dtype.decode(&bits.to_le_bytes(), 0);
        for bits in 0..largest {
            let tie = (value(bits) + value(bits + 1)) / 2.0;
            assert_eq!(encoded(dtype, value(bits)), bits);
            assert_eq!(encoded(dtype, tie), bits + bits % 2);
            // Rounding through f32 first would turn these two into the tie.
            assert_eq!(encoded(dtype, tie.next_down()), bits);
            assert_eq!(encoded(dtype, tie.next_up()), bits + 1);
        }
    }
}

#[test]
fn the_limits_are_those_of_the_formats() {
    assert_eq!(DType::F8E4M3.decode(&[0x7e], 0), 448.0);
    assert_eq!(DType::F8E4M3.decode(&[0x81], 0), -1.0 / 512.0);
    assert_eq!(DType::F8E5M2.decode(&[0x7b], 0), 57344.0);
    assert_eq!(encoded(DType::F8E4M3, 1e9), 0x7e);
    assert_eq!(encoded(DType::F16, 65520.0), f16::INFINITY.to_bits());
    assert_eq!(encoded(DType::BF16, -1.5), bf16::from_f32(-1.5).to_bits());
    assert_eq!(encoded(DType::I8, 300.0), 127);
    assert_eq!(encoded(DType::I8, f64::NAN), 0);
}

#[test]
fn int4_has_the_even_index_in_the_low_bits() {
    let tensor = Tensor::from_f64(&Device::cpu(), DType::Int4, &[4], &[1.0, -2.0, 9.0, -9.0]);
    assert_eq!(tensor.unwrap().to_bytes().unwrap(), [0xe1, 0x87]);
}

#[test]
fn dtypes_parse_as_users_write_them() {
    for &dtype in DType::ALL {
        assert_eq!(dtype.to_string().parse::<DType>().unwrap(), dtype);
        assert_eq!(DType::from_acl(dtype.to_acl()), Some(dtype));
    }
    assert_eq!(" torch.BFloat16\r\n".parse::<DType>().unwrap(), DType::BF16);
    assert_says("bf17".parse::<DType>(), &["bf17", "bf16"]);
}

#[test]
fn soc_names_map_to_families() {
    let names = [
        ("Ascend910B4-1", Some(Chip::A2)),
        ("Ascend910B", Some(Chip::Ascend910)),
        ("Ascend910_9391", Some(Chip::A3)),
        ("Ascend950PR_9599", Some(Chip::Ascend950)),
        ("Ascend310P3", Some(Chip::Ascend310P)),
        ("Ascend310B4", Some(Chip::Ascend310B)),
        ("Ascend999", None),
    ];
    for (name, chip) in names {
        assert_eq!(Chip::from_soc_name(name), chip, "{name}");
    }
}
