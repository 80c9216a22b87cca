//! Quasi-affine functions.

use super::ffi::{Dim, Raw, Ret, call, object, textual};
use super::sets::{Map, Set, Space};
use std::ffi::c_int;

object! { LocalSpace "isl_local_space" {
    new from_space(space: &Space) -> LocalSpace;
}}

object! { Aff "isl_aff" {
    new zero = "aff_zero_on_domain_space"(domain: &Space) -> Aff;
    keep domain_space = "aff_get_domain_space"() -> Space;
    keep dim(kind: Dim) -> usize;
    keep coefficient = "aff_get_coefficient_val"(kind: Dim, position: usize) -> Option<i64>;
    keep constant = "aff_get_constant_val"() -> Option<i64>;
    keep involves_dims(kind: Dim, first: usize, count: usize) -> bool;
    keep is_plainly_equal = "aff_plain_is_equal"(other: &Aff) -> bool;
    take add(other: &Aff) -> Aff;
    take sub(other: &Aff) -> Aff;
    take neg() -> Aff;
    take floor() -> Aff;
    take scale = "aff_scale_val"(factor: i128) -> Aff;
    take scale_down = "aff_scale_down_val"(divisor: i128) -> Aff;
    take add_constant = "aff_add_constant_val"(constant: i128) -> Aff;
    take add_coefficient = "aff_add_coefficient_val"(kind: Dim, position: usize, value: i128) -> Aff;
    take pullback = "aff_pullback_multi_aff"(function: &MultiAff) -> Aff;
    take align_params(model: &Space) -> Aff;
    take to_pw = "pw_aff_from_aff"() -> PwAff;
}}

object! { PwAff "isl_pw_aff" {
    new param = "pw_aff_param_on_domain_id"(domain: &Set, name: &str) -> PwAff;
    keep domain_space = "pw_aff_get_domain_space"() -> Space;
    keep piece_count = "pw_aff_n_piece"() -> usize;
    keep involves_dims(kind: Dim, first: usize, count: usize) -> bool;
    keep is_plainly_equal = "pw_aff_plain_is_equal"(other: &PwAff) -> bool;
    take domain() -> Set;
    take add(other: &PwAff) -> PwAff;
    take sub(other: &PwAff) -> PwAff;
    take neg() -> PwAff;
    take min(other: &PwAff) -> PwAff;
    take max(other: &PwAff) -> PwAff;
    take floor() -> PwAff;
    take scale = "pw_aff_scale_val"(factor: i128) -> PwAff;
    take scale_down = "pw_aff_scale_down_val"(divisor: i128) -> PwAff;
    take add_constant = "pw_aff_add_constant_val"(constant: i128) -> PwAff;
    take tdiv_q(divisor: &PwAff) -> PwAff;
    take union_add(other: &PwAff) -> PwAff;
    take intersect_domain(domain: &Set) -> PwAff;
    take subtract_domain(domain: &Set) -> PwAff;
    take gist(context: &Set) -> PwAff;
    tidy coalesce() -> PwAff;
    take nonneg_set() -> Set;
    take zero_set() -> Set;
    take pullback = "pw_aff_pullback_multi_aff"(function: &MultiAff) -> PwAff;
    take align_params(model: &Space) -> PwAff;
    take drop_unused_params() -> PwAff;
    take move_dims(to: Dim, at: usize, from: Dim, first: usize, count: usize) -> PwAff;
    take set_dim_name = "pw_aff_set_dim_id"(kind: Dim, position: usize, name: &str) -> PwAff;
    take unnamed = "pw_aff_reset_tuple_id"(kind: Dim) -> PwAff;
    take project_domain_on_params() -> PwAff;
    take to_map = "map_from_pw_aff"() -> Map;
}}

object! { MultiAff "isl_multi_aff" {
    new zero(space: &Space) -> MultiAff;
    new domain_map(space: &Space) -> MultiAff;
    new range_map(space: &Space) -> MultiAff;
    keep size() -> usize;
    keep get_at(position: usize) -> Aff;
    take set_at(position: usize, function: &Aff) -> MultiAff;
    take pullback = "multi_aff_pullback_multi_aff"(function: &MultiAff) -> MultiAff;
    take to_map = "map_from_multi_aff"() -> Map;
}}

object! { PwMultiAff "isl_pw_multi_aff" {
    keep get_pw_aff(position: usize) -> PwAff;
}}

textual!(Aff "isl_aff", PwAff "isl_pw_aff");

/// An affine function without divisions, as plain numbers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Linear {
    pub dims: Vec<i64>,
    pub params: Vec<i64>,
    pub constant: i64,
}

impl Linear {
    /// Whether it depends on the parameters alone.
    pub fn is_fixed(&self) -> bool {
        self.dims.iter().all(|&slope| slope == 0)
    }
}

impl Aff {
    pub fn var(domain: &Space, position: usize) -> Aff {
        let local = LocalSpace::from_space(domain);
        call!("isl_aff_var_on_domain", true, (&local => &LocalSpace, Dim::Out => Dim, position => usize) -> Aff)
    }

    pub fn plus(&self, constant: i64) -> Aff {
        self.add_constant(constant.into())
    }

    pub fn floor_div(&self, divisor: i64) -> Aff {
        self.scale_down(divisor.into()).floor()
    }

    pub fn nonneg_set(&self) -> Set {
        self.to_pw().nonneg_set()
    }

    pub fn zero_set(&self) -> Set {
        self.to_pw().zero_set()
    }

    pub fn linear(&self) -> Option<Linear> {
        let all = |kind| (0..self.dim(kind)).map(|at| self.coefficient(kind, at)).collect::<Option<Vec<_>>>();
        if all(Dim::Div)?.iter().any(|&coefficient| coefficient != 0) {
            return None;
        }
        Some(Linear { dims: all(Dim::In)?, params: all(Dim::Param)?, constant: self.constant()? })
    }
}

impl PwAff {
    pub fn constant(domain: &Space, value: i128) -> PwAff {
        Aff::zero(domain).add_constant(value).to_pw()
    }

    /// The function of each piece.
    pub fn pieces(&self) -> Vec<Aff> {
        self.cases().into_iter().map(|(_, function)| function).collect()
    }

    /// Each piece with the set on which it holds.
    pub fn cases(&self) -> Vec<(Set, Aff)> {
        unsafe extern "C" {
            fn isl_pw_aff_foreach_piece(
                function: Raw,
                visit: extern "C" fn(Raw, Raw, Raw) -> c_int,
                user: Raw,
            ) -> c_int;
        }
        extern "C" fn collect(set: Raw, aff: Raw, user: Raw) -> c_int {
            unsafe { &mut *user.cast::<Vec<(Raw, Raw)>>() }.push((set, aff));
            0
        }
        let mut raw: Vec<(Raw, Raw)> = Vec::new();
        unsafe { isl_pw_aff_foreach_piece(self.0, collect, (&raw mut raw).cast()) };
        raw.into_iter().map(|(set, aff)| (Set::receive(set), Aff::receive(aff))).collect()
    }

    /// The function of the only piece.
    pub fn single(&self) -> Option<Aff> {
        if self.piece_count() == 1 { self.pieces().pop() } else { None }
    }

    pub fn linear(&self) -> Option<Linear> {
        self.single()?.linear()
    }

    /// One affine function that agrees with this one on all of `domain`.
    pub fn affine_on(&self, domain: &Set) -> Option<Aff> {
        self.pieces().into_iter().find(|piece| domain.is_subset(&self.sub(&piece.to_pw()).zero_set()))
    }

    pub fn used_params(&self) -> Vec<String> {
        self.drop_unused_params().domain_space().param_names()
    }
}

impl MultiAff {
    /// `{ domain[x] -> range[f0(x), f1(x), ...] }`
    pub fn from_functions(domain: &Space, range: &Space, functions: &[Aff]) -> MultiAff {
        let zero = MultiAff::zero(&domain.to(range));
        functions.iter().enumerate().fold(zero, |all, (position, function)| all.set_at(position, function))
    }

    /// `{ domain[x0, x1, ...] -> range[x0, x1, ...] }`, for as many dimensions as `range` has.
    pub fn prefix(domain: &Space, range: &Space) -> MultiAff {
        let vars: Vec<Aff> = (0..range.dim(Dim::Out)).map(|at| Aff::var(domain, at)).collect();
        MultiAff::from_functions(domain, range, &vars)
    }

    pub fn functions(&self) -> Vec<Aff> {
        (0..self.size()).map(|position| self.get_at(position)).collect()
    }
}
