//! Refusals that name the dtypes and formats which the emulator lacks.

use crate::status::Refusal;

#[cold]
pub(crate) fn unknown_dtype(code: i32) -> Refusal {
    let name = match code {
        -1 => "ACL_DT_UNDEFINED",
        13 => "ACL_STRING",
        30 => "ACL_UINT1",
        33 => "ACL_COMPLEX32",
        34 => "ACL_HIFLOAT8",
        37 => "ACL_FLOAT8_E8M0",
        38 => "ACL_FLOAT6_E3M2",
        39 => "ACL_FLOAT6_E2M3",
        40 => "ACL_FLOAT4_E2M1",
        41 => "ACL_FLOAT4_E1M2",
        _ => return Refusal::not_emulated(format!("an unknown dtype (aclDataType {code})")),
    };
    Refusal::not_emulated(format!("the dtype {name}"))
}

#[cold]
pub(crate) fn unknown_format(code: i32) -> Refusal {
    let name = match code {
        -1 => "ACL_FORMAT_UNDEFINED",
        3 => "ACL_FORMAT_NC1HWC0",
        4 => "ACL_FORMAT_FRACTAL_Z",
        12 => "ACL_FORMAT_NC1HWC0_C04",
        29 => "ACL_FORMAT_FRACTAL_NZ",
        31 => "ACL_FORMAT_DHWCN",
        32 => "ACL_FORMAT_NDC1HWC0",
        33 => "ACL_FRACTAL_Z_3D",
        50 => "ACL_FORMAT_FRACTAL_NZ_C0_16",
        51 => "ACL_FORMAT_FRACTAL_NZ_C0_32",
        52 => "ACL_FORMAT_FRACTAL_NZ_C0_2",
        53 => "ACL_FORMAT_FRACTAL_NZ_C0_4",
        _ => return Refusal::not_emulated(format!("an unknown format (aclFormat {code})")),
    };
    Refusal::not_emulated(format!("the format {name}"))
}
