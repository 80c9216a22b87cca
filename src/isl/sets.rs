//! Spaces, sets and relations.

use super::ffi::{Ctx, Dim, call, object, textual};
use super::functions::{Aff, MultiAff, PwAff, PwMultiAff};

object! { Space "isl_space" {
    take params() -> Space;
    take add_param = "space_add_param_id"(name: &str) -> Space;
    take add_unnamed_tuple = "space_add_unnamed_tuple_ui"(dims: usize) -> Space;
    take add_tuple = "space_add_named_tuple_id_ui"(name: &str, dims: usize) -> Space;
    take domain() -> Space;
    take range() -> Space;
    take map_from_set() -> Space;
    take wrap() -> Space;
    take to = "space_map_from_domain_and_range"(range: &Space) -> Space;
    keep dim(kind: Dim) -> usize;
    keep dim_name = "space_get_dim_id"(kind: Dim, position: usize) -> String;
    keep is_params() -> bool;
    keep is_equal(other: &Space) -> bool;
    keep has_name = "space_has_tuple_id"(kind: Dim) -> bool;
    keep name = "space_get_tuple_id"(kind: Dim) -> String;
}}

object! { Constraint "isl_constraint" {
    keep aff = "constraint_get_aff"() -> Aff;
    keep is_equality() -> bool;
}}

object! { ConstraintList "isl_constraint_list" {
    keep size() -> usize;
    keep get_at(index: usize) -> Constraint;
}}

object! { BasicSet "isl_basic_set" {
    take to_set = "set_from_basic_set"() -> Set;
    take remove_divs() -> BasicSet;
    keep dim(kind: Dim) -> usize;
    keep get_constraint_list() -> ConstraintList;
}}

object! { BasicSetList "isl_basic_set_list" {
    keep size() -> usize;
    keep get_at(index: usize) -> BasicSet;
}}

object! { Set "isl_set" {
    new universe(space: &Space) -> Set;
    new empty(space: &Space) -> Set;
    keep space = "set_get_space"() -> Space;
    keep dim(kind: Dim) -> usize;
    keep is_empty() -> bool;
    keep is_bounded() -> bool;
    keep is_universe = "set_plain_is_universe"() -> bool;
    keep is_subset(other: &Set) -> bool;
    keep is_equal(other: &Set) -> bool;
    keep is_plainly_equal = "set_plain_is_equal"(other: &Set) -> bool;
    keep is_disjoint(other: &Set) -> bool;
    keep involves_dims(kind: Dim, first: usize, count: usize) -> bool;
    keep disjunct_count = "set_n_basic_set"() -> usize;
    keep get_basic_set_list() -> BasicSetList;
    keep min_val(objective: &Aff) -> Option<i64>;
    keep max_val(objective: &Aff) -> Option<i64>;
    take intersect(other: &Set) -> Set;
    take intersect_params(params: &Set) -> Set;
    take union(other: &Set) -> Set;
    take subtract(other: &Set) -> Set;
    take complement() -> Set;
    tidy coalesce() -> Set;
    take detect_equalities() -> Set;
    take remove_redundancies() -> Set;
    take remove_divs() -> Set;
    take compute_divs() -> Set;
    take gist(context: &Set) -> Set;
    take gist_params(context: &Set) -> Set;
    take params() -> Set;
    take from_params() -> Set;
    take align_params(model: &Space) -> Set;
    take drop_unused_params() -> Set;
    take simple_hull() -> BasicSet;
    take affine_hull() -> BasicSet;
    take add_dims(kind: Dim, count: usize) -> Set;
    take project_out(kind: Dim, first: usize, count: usize) -> Set;
    take eliminate(kind: Dim, first: usize, count: usize) -> Set;
    take move_dims(to: Dim, at: usize, from: Dim, first: usize, count: usize) -> Set;
    take set_dim_name = "set_set_dim_id"(kind: Dim, position: usize, name: &str) -> Set;
    take named = "set_set_tuple_id"(name: &str) -> Set;
    take unnamed = "set_reset_tuple_id"() -> Set;
    take apply(map: &Map) -> Set;
    take preimage = "set_preimage_multi_aff"(function: &MultiAff) -> Set;
    take identity() -> Map;
    take flatten() -> Set;
    take to_pairs = "set_unwrap"() -> Map;
    keep stride = "set_get_stride"(position: usize) -> Option<i64>;
    take dim_min(position: usize) -> PwAff;
    take dim_max(position: usize) -> PwAff;
    take to_union = "union_set_from_set"() -> UnionSet;
}}

object! { Map "isl_map" {
    new universe(space: &Space) -> Map;
    new empty(space: &Space) -> Map;
    new from_domain(domain: &Set) -> Map;
    new identity(space: &Space) -> Map;
    new from_domain_and_range(domain: &Set, range: &Set) -> Map;
    keep space = "map_get_space"() -> Space;
    keep dim(kind: Dim) -> usize;
    keep is_empty() -> bool;
    keep is_subset(other: &Map) -> bool;
    keep is_equal(other: &Map) -> bool;
    keep is_disjoint(other: &Map) -> bool;
    keep is_plainly_equal = "map_plain_is_equal"(other: &Map) -> bool;
    keep is_single_valued() -> bool;
    keep is_injective() -> bool;
    keep disjunct_count = "map_n_basic_map"() -> usize;
    take domain() -> Set;
    take range() -> Set;
    take params() -> Set;
    take wrap() -> Set;
    take reverse() -> Map;
    take then = "map_apply_range"(next: &Map) -> Map;
    take apply_domain(map: &Map) -> Map;
    take intersect(other: &Map) -> Map;
    take intersect_domain(domain: &Set) -> Map;
    take intersect_range(range: &Set) -> Map;
    take intersect_params(params: &Set) -> Map;
    take union(other: &Map) -> Map;
    take subtract(other: &Map) -> Map;
    take subtract_domain(domain: &Set) -> Map;
    tidy coalesce() -> Map;
    take gist_domain(context: &Set) -> Map;
    take gist_params(context: &Set) -> Map;
    take align_params(model: &Space) -> Map;
    take concat = "map_flat_range_product"(other: &Map) -> Map;
    take add_dims(kind: Dim, count: usize) -> Map;
    take project_out(kind: Dim, first: usize, count: usize) -> Map;
    take equate(kind: Dim, position: usize, other: Dim, other_position: usize) -> Map;
    take order_lt(kind: Dim, position: usize, other: Dim, other_position: usize) -> Map;
    take named = "map_set_tuple_id"(kind: Dim, name: &str) -> Map;
    take unnamed = "map_reset_tuple_id"(kind: Dim) -> Map;
    take preimage_domain = "map_preimage_domain_multi_aff"(function: &MultiAff) -> Map;
    take lexmax() -> Map;
    take lexmin() -> Map;
    take flatten_range() -> Map;
    take drop_unused_params() -> Map;
    take lex_lt = "map_lex_lt_map"(other: &Map) -> Map;
    take sum(other: &Map) -> Map;
    take to_function = "pw_multi_aff_from_map"() -> PwMultiAff;
    take to_union = "union_map_from_map"() -> UnionMap;
}}

object! { MapList "isl_map_list" {
    keep size() -> usize;
    keep get_at(index: usize) -> Map;
}}

object! { UnionSet "isl_union_set" {
    new empty(space: &Space) -> UnionSet;
    take add_set(set: &Set) -> UnionSet;
}}

object! { UnionMap "isl_union_map" {
    new empty(space: &Space) -> UnionMap;
    keep get_map_list() -> MapList;
    take add_map(map: &Map) -> UnionMap;
    tidy coalesce() -> UnionMap;
    take gist_params(context: &Set) -> UnionMap;
}}

textual!(Set "isl_set", Map "isl_map", UnionMap "isl_union_map");

impl Space {
    pub fn with_params<'a>(names: impl IntoIterator<Item = &'a str>) -> Space {
        let unit = call!("isl_space_unit", true, (Ctx => Ctx) -> Space);
        names.into_iter().fold(unit, |space, name| space.add_param(name))
    }

    /// `to(y) - from(x)` as a function on the wrapped pairs `[x -> y]` of this space.
    pub fn distance(&self, from: &Aff, to: &Aff) -> Aff {
        self.linear_distance(from, to)
            .unwrap_or_else(|| to.pullback(&MultiAff::range_map(self)).sub(&from.pullback(&MultiAff::domain_map(self))))
    }

    /// The usual case, in a tenth of the time.
    fn linear_distance(&self, from: &Aff, to: &Aff) -> Option<Aff> {
        let without_params = |own: &Aff| own.linear().filter(|own| own.params.iter().all(|&slope| slope == 0));
        let (from, to) = (without_params(from)?, without_params(to)?);
        let slopes = from.dims.iter().map(|slope| -slope).chain(to.dims).enumerate().filter(|&(_, slope)| slope != 0);
        let constant = Aff::zero(&self.wrap()).add_constant(i128::from(to.constant) - i128::from(from.constant));
        Some(slopes.fold(constant, |sum, (dim, slope)| sum.add_coefficient(Dim::In, dim, slope.into())))
    }

    pub fn param_names(&self) -> Vec<String> {
        (0..self.dim(Dim::Param)).map(|position| self.dim_name(Dim::Param, position)).collect()
    }
}

impl BasicSet {
    /// The constraints as functions that are not negative; an equality gives two.
    pub fn inequalities(&self) -> Vec<Aff> {
        let list = self.remove_divs().get_constraint_list();
        let mut found = Vec::new();
        for constraint in (0..list.size()).map(|index| list.get_at(index)) {
            found.push(constraint.aff());
            if constraint.is_equality() {
                found.push(constraint.aff().neg());
            }
        }
        found
    }
}

impl Set {
    pub fn rank(&self) -> usize {
        self.dim(Dim::Out)
    }

    pub fn disjuncts(&self) -> Vec<BasicSet> {
        let list = self.get_basic_set_list();
        (0..list.size()).map(|index| list.get_at(index)).collect()
    }

    /// The names of the parameters that the constraints mention.
    pub fn used_params(&self) -> Vec<String> {
        self.drop_unused_params().space().param_names()
    }

    /// Keeps the first `rank` dimensions, or appends free ones.
    pub fn with_rank(&self, rank: usize) -> Set {
        match self.rank() {
            own if own > rank => self.project_out(Dim::Out, rank, own - rank),
            own if own < rank => self.add_dims(Dim::Out, rank - own),
            _ => self.clone(),
        }
    }

    /// The least and greatest value of `function` here, by parameter.
    pub fn bounds_of(&self, function: &PwAff) -> (PwAff, PwAff) {
        let values = self.apply(&function.to_map());
        (values.dim_min(0).coalesce(), values.dim_max(0).coalesce())
    }
}

impl Map {
    /// `{ x -> [f0(x), f1(x), ...] }` on all of `domain`.
    pub fn from_functions(domain: &Space, functions: &[PwAff]) -> Map {
        let everywhere = |function: &PwAff| function.single().filter(|_| function.domain().is_universe());
        let plain = functions.iter().map(|own| everywhere(own).filter(|own| own.domain_space().is_equal(domain)));
        if let Some(rows) = plain.collect::<Option<Vec<Aff>>>() {
            return MultiAff::from_functions(domain, &domain.params().add_unnamed_tuple(rows.len()), &rows).to_map();
        }
        let empty_range = Map::from_domain(&Set::universe(domain));
        functions.iter().fold(empty_range, |map, function| map.concat(&function.to_map()))
    }

    /// One function for each output of a single-valued relation.
    pub fn functions(&self) -> Vec<PwAff> {
        let function = self.to_function();
        (0..self.dim(Dim::Out)).map(|position| function.get_pw_aff(position).coalesce()).collect()
    }

    /// `to(y) - from(x)` as a function on the wrapped pairs `[x -> y]`.
    pub fn distance(&self, from: &Aff, to: &Aff) -> Aff {
        self.space().distance(from, to)
    }

    /// The pairs `x -> y` at which `to(y) - from(x)` lies between the given bounds.
    pub fn at_distance(&self, from: &Aff, to: &Aff, least: Option<i64>, most: Option<i64>) -> Map {
        let distance = self.distance(from, to);
        let mut pairs = self.wrap();
        if least.is_some() && least == most {
            pairs = pairs.intersect(&distance.plus(-least.unwrap_or(0)).zero_set());
        } else {
            let bounds = [least.map(|least| distance.plus(-least)), most.map(|most| distance.neg().plus(most))];
            pairs = bounds.iter().flatten().fold(pairs, |pairs, bound| pairs.intersect(&bound.nonneg_set()));
        }
        call!("isl_set_unwrap", true, (&pairs => &Set) -> Map)
    }
}

impl UnionMap {
    pub fn maps(&self) -> Vec<Map> {
        let list = self.get_map_list();
        (0..list.size()).map(|index| list.get_at(index)).collect()
    }
}
