//! Polynomials and conditions as isl's functions and sets, and what must hold for them to be exact.

use super::{Extractor, delinearize};
use crate::detect::cfg::{BlockId, LoopId};
use crate::detect::conditions::Condition;
use crate::detect::needs::Need;
use crate::detect::symbolic::{Atom, Piece, Sum, in_params, is_affine, params_of};
use crate::isl::{Aff, Map, MultiAff, PwAff, Set, Space};
use crate::limits;
use crate::llvm::TypeKind;
use crate::model::{ParamId, ParamValue, Poly};
use std::collections::BTreeMap;

/// A formula: for each product of parameters, the affine function that it multiplies.
pub type Terms = Vec<(Poly<ParamId>, PwAff)>;

/// Parameters for which the model is wrong, or the original fails, once it gets to `block`.
pub struct Hazard {
    pub block: BlockId,
    pub params: Set,
    /// It is only the model that fails, as where a value does not fit its type.
    pub wraps: bool,
}

pub fn space(rank: usize) -> Space {
    Space::with_params([]).add_unnamed_tuple(rank)
}

impl Extractor<'_, '_> {
    /// The loops around a block that have a dimension, outermost first.
    pub(super) fn place(&self, block: BlockId) -> Vec<LoopId> {
        let symbols = &self.region.symbols;
        let inside = symbols.cfg.loops_around(block).take_while(|&around| Some(around) != symbols.shape.level);
        let mut place: Vec<LoopId> = inside.filter(|around| !symbols.uncounted.contains(&around.0)).collect();
        place.reverse();
        place
    }

    /// The name of a parameter that takes part in sets.
    fn param_name(&mut self, id: ParamId) -> String {
        if !self.modelled.contains_key(&id) {
            let name = self.name_param(id);
            self.modelled.insert(id, name);
        }
        self.modelled[&id].clone()
    }

    pub(super) fn name_param(&mut self, id: ParamId) -> String {
        let name = match self.region.symbols.params[id.0] {
            ParamValue::Signed(invariant) | ParamValue::Unsigned(invariant) => {
                self.region.symbols.origin(invariant).name()
            }
            _ => String::new(),
        };
        self.names.fresh("", &name, id.0, "")
    }

    /// The power of two within which a parameter lies, and whether it can be negative.
    pub(super) fn param_range(&self, id: ParamId) -> (u32, bool) {
        let symbols = &self.region.symbols;
        let bits = |invariant| match symbols.origin(invariant).ty().kind() {
            TypeKind::Int(bits) => bits,
            _ => symbols.host.function.pointer_bits(),
        };
        let (bits, signed) = match symbols.params[id.0] {
            ParamValue::Signed(invariant) => (bits(invariant) - 1, true),
            ParamValue::Unsigned(invariant) => (bits(invariant), false),
            _ => (limits::PARAMETER_BITS, true),
        };
        (bits.min(limits::PARAMETER_BITS), signed)
    }

    /// The ranges of the parameters in `space`.
    pub(super) fn param_bounds(&self, space: &Space) -> Set {
        let all = Set::universe(&space.params());
        let names = space.param_names();
        self.modelled.iter().filter(|(_, name)| names.contains(name)).fold(all.clone(), |bounds, (&id, name)| {
            let (param, (bits, signed)) = (PwAff::param(&all, name), self.param_range(id));
            if self.options.ignore_parameter_bounds && bits < limits::PARAMETER_BITS {
                return bounds;
            }
            let above = param.add_constant(if signed { 1 << bits } else { 0 }).nonneg_set();
            bounds.intersect(&above).intersect(&param.neg().add_constant((1 << bits) - 1).nonneg_set())
        })
    }

    pub(super) fn function(&mut self, sum: &Sum, place: &[LoopId]) -> PwAff {
        let (domain, sum) = (space(place.len()), self.in_coordinates(sum));
        sum.terms().filter(|(monomial, _)| !monomial.is_empty()).fold(
            PwAff::constant(&domain, sum.coefficient(&[])),
            |total, (monomial, coefficient)| {
                let atom = match monomial[..] {
                    [atom] => atom,
                    _ => Atom::Param(self.region.symbols.param(ParamValue::Product(params_of(&monomial)))),
                };
                total.add(&self.atom(atom, place).scale(coefficient))
            },
        )
    }

    fn atom(&mut self, atom: Atom, place: &[LoopId]) -> PwAff {
        let domain = space(place.len());
        match atom {
            Atom::Param(id) => PwAff::param(&Set::universe(&domain), &self.param_name(id)),
            Atom::Counter(counted) => match place.iter().position(|&around| around == counted) {
                Some(depth) => Aff::var(&domain, depth).to_pw(),
                None => self.last_iteration(counted, place),
            },
            Atom::Piece(piece) => match self.region.symbols.pieces[piece].clone() {
                Piece::Floor(sum, divisor) => self.function(&sum, place).scale_down(divisor).floor(),
                Piece::Truncate(sum, divisor) => self.function(&sum, place).tdiv_q(&PwAff::constant(&domain, divisor)),
                Piece::Quotient(..) | Piece::Entry(_) | Piece::Triangle(_) => {
                    unreachable!("detection hands on no such piece")
                }
                Piece::Min(a, b) => self.function(&a, place).min(&self.function(&b, place)),
                Piece::Max(a, b) => self.function(&a, place).max(&self.function(&b, place)),
                Piece::Select(condition, a, b) => {
                    let chosen = self.set(&condition, place);
                    self.function(&a, place)
                        .intersect_domain(&chosen)
                        .union_add(&self.function(&b, place).subtract_domain(&chosen))
                }
            },
        }
    }

    /// The counter of a loop that has ended, in the last iteration of all loops that have.
    fn last_iteration(&mut self, ended: LoopId, place: &[LoopId]) -> PwAff {
        let own = self.place(ended.0);
        let shared = own.iter().zip(place).take_while(|(a, b)| a == b).count();
        let prefix = MultiAff::prefix(&space(place.len()), &space(shared)).to_map();
        let last = own[shared..].iter().enumerate().fold(prefix, |outer, (extra, inner)| {
            let depth = shared + extra;
            let (all, endless) = (&self.iterations[inner].all, &self.iterations[inner].endless);
            let outward = MultiAff::prefix(&space(depth + 1), &space(depth)).to_map();
            outer.then(&outward.intersect_domain(all).reverse().subtract_domain(endless).lexmax())
        });
        last.functions().pop().expect("the loop has a counter")
    }

    pub(super) fn set(&mut self, condition: &Condition, place: &[LoopId]) -> Set {
        let all = Set::universe(&space(place.len()));
        let bounded = |set: Set| {
            let set = set.coalesce();
            crate::decline::limit(set.disjunct_count() <= 4 * limits::DISJUNCTS, "disjuncts");
            set
        };
        match condition {
            Condition::NonNegative(sum) => self.function(sum, place).nonneg_set(),
            Condition::Zero(sum) => self.function(sum, place).zero_set(),
            Condition::NonZero(sum) => self.function(sum, place).zero_set().complement(),
            Condition::All(parts) => parts.iter().fold(all, |set, part| bounded(set.intersect(&self.set(part, place)))),
            Condition::Any(parts) => {
                parts.iter().fold(all.complement(), |set, part| bounded(set.union(&self.set(part, place))))
            }
        }
    }

    /// `sum` is multilinear.
    pub(super) fn terms(&mut self, sum: &Sum, place: &[LoopId]) -> Terms {
        let mut groups: BTreeMap<Vec<ParamId>, Vec<(Vec<Atom>, i128)>> = BTreeMap::new();
        for (monomial, coefficient) in sum.terms() {
            let varying = monomial.iter().copied().filter(|atom| !matches!(atom, Atom::Param(_))).collect();
            groups.entry(params_of(&monomial)).or_default().push((varying, coefficient));
        }
        let term = |(factor, function): (_, Vec<_>)| {
            (Poly::from_iter([(factor, 1)]), self.function(&function.into_iter().collect(), place))
        };
        groups.into_iter().map(term).collect()
    }

    /// Like [`Self::terms`], with a pitch such as `n + m - 1` kept whole, so that the corners of an index are tight.
    pub(super) fn terms_by_stride(&mut self, sum: &Sum, place: &[LoopId]) -> Terms {
        let strides = delinearize::strides(&[sum], &[], 1, None);
        let subscripts = delinearize::subscripts(sum, &strides);
        if strides.iter().all(|stride| stride.term_count() == 1) || !subscripts.iter().all(is_affine) {
            return self.terms(sum, place);
        }
        strides.iter().zip(&subscripts).map(|(stride, own)| (in_params(stride), self.function(own, place))).collect()
    }

    /// Rules out the parameters for which a block runs at one of these points.
    pub(super) fn avoid(&mut self, block: BlockId, points: &Set, wraps: bool) {
        let params = self.domains[&block].intersect(points).params();
        if params.is_empty() {
            return;
        }
        let bounds = self.param_bounds(&params.space());
        if !params.is_disjoint(&bounds) {
            self.hazards.push(Hazard { block, params: params.gist(&bounds).coalesce(), wraps });
        }
    }

    /// Whether a block has run, in the same iteration of its loops, whenever a `later` one runs.
    fn runs_whenever(&self, block: BlockId, later: BlockId) -> bool {
        let cfg = self.region.symbols.cfg;
        cfg.dominates(block, later) && cfg.blocks[block].innermost.is_none_or(|own| cfg.contains(own, later))
    }

    pub(super) fn require(&mut self, block: BlockId, needs: &[Need], wraps: bool) {
        let place = self.place(block);
        for need in needs {
            let unpromised = if self.options.ignore_wrapping { need.without_wrapping() } else { Some(need.clone()) };
            let Some(need) = unpromised else { continue };
            if self.required.iter().any(|(earlier, known)| *known == need && self.runs_whenever(*earlier, block)) {
                continue;
            }
            self.required.push((block, need.clone()));
            if !is_affine(&need.sum) {
                self.ranges.push((block, need.clone()));
                continue;
            }
            let value = self.function(&need.sum, &place);
            let beyond = [
                need.least.map(|least| value.neg().add_constant(least - 1)),
                need.most.map(|most| value.add_constant(-most - 1)),
            ];
            beyond.iter().flatten().for_each(|excess| self.avoid(block, &excess.nonneg_set(), wraps));
        }
    }
}

/// `{ [x..., c] -> [x..., d] : c < d }`
pub fn later_iterations(rank: usize) -> Map {
    use crate::isl::Dim::{In, Out};
    let all = Map::universe(&space(rank).map_from_set());
    (0..rank - 1).fold(all, |map, dim| map.equate(In, dim, Out, dim)).order_lt(In, rank - 1, Out, rank - 1)
}
