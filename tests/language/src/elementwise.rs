//! The references of the families.

use ascend_ops::op::Number;

pub fn plus(left: Number, right: Number, alpha: Number) -> Number {
    left + alpha * right
}

pub fn below(left: Number, right: Number) -> bool {
    left < right
}

pub fn root(x: Number, degree: &str, floor: Option<Number>) -> Number {
    let root = Number::from(match degree {
        "square" => x.float().sqrt(),
        _ => x.float().cbrt(),
    });
    floor.map_or(root, |floor| root.max(floor))
}

pub fn choose(condition: Number, yes: Number, no: Number) -> Number {
    if condition.is_true() { yes } else { no }
}
