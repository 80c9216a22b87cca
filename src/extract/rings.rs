//! Arrays that take turns behind one pointer. To statements they are one array, a ring, whose first
//! subscript picks a member. The run-time check knows only the members.

use super::Extractor;
use super::arrays::Use;
use crate::decline::Obstacle;
use crate::detect::Rejection;
use crate::detect::symbolic::{Base, Sum};
use crate::model::{Array, ArrayId, ArrayKind, Poly};

impl Extractor<'_, '_> {
    /// The ring of these members, which have no shape yet beyond their tables of rows.
    pub(super) fn ring(&mut self, members: Vec<ArrayId>) -> ArrayId {
        let first = self.arrays[members[0]].clone();
        let kind = ArrayKind::Ring { members };
        if let Some(known) = self.arrays.iter().position(|array| array.kind == kind) {
            return ArrayId(known);
        }
        let name = self.names.fresh("", &first.name, self.arrays.len(), "_in_turn");
        let strides = [vec![Poly::constant(1)], first.strides].concat();
        self.arrays.push(Array { name, kind, element: first.element, strides });
        ArrayId(self.arrays.len() - 1)
    }

    /// Which member of its ring a pointer leads to.
    pub(super) fn turn_of(&mut self, base: &Base) -> Option<Sum> {
        let Base::Turn(members, count) = base else { return None };
        Some(match count.as_constant() {
            Some(count) => Sum::constant(count.rem_euclid(members.len() as i128)),
            None => self.region.symbols.remainder(count, members.len()).expect("a count is affine"),
        })
    }

    /// Lets every use of a member go through its ring, so that each cell has one name.
    pub(super) fn join_rings(&mut self) -> Result<(), Rejection> {
        for used in &mut self.uses {
            let mut places = rings(&self.arrays).filter_map(|(ring, members)| {
                Some((ring, members.iter().position(|&member| member == used.access.array)?))
            });
            if let Some((ring, place)) = places.next() {
                (used.access.array, used.turn) = (ring, Some(Sum::constant(place as i128)));
            }
        }
        let members: Vec<ArrayId> = rings(&self.arrays).flat_map(|(_, members)| members).copied().collect();
        let is_in_two_rings = (0..members.len()).any(|index| members[..index].contains(&members[index]));
        match self.uses.iter().find(|used| is_in_two_rings && used.turn.is_some()) {
            Some(used) => Err(Rejection { decline: Obstacle::BasePointer.into(), at: Some(used.instruction) }),
            None => Ok(()),
        }
    }

    /// Gives the members the shape of their ring, and each the part of its uses that falls to it.
    pub(super) fn share_out_rings(&mut self) {
        let all: Vec<(ArrayId, Vec<ArrayId>)> = rings(&self.arrays).map(|(ring, own)| (ring, own.to_vec())).collect();
        for (ring, members) in all {
            let Array { element, strides, .. } = self.arrays[ring].clone();
            for &member in &members {
                (self.arrays[member].element, self.arrays[member].strides) = (element, strides[1..].to_vec());
            }
            let shares = |used: Use| match used.access.array == ring {
                true => members.iter().enumerate().filter_map(|(place, &own)| share(&used, place, own)).collect(),
                false => vec![used],
            };
            self.uses = std::mem::take(&mut self.uses).into_iter().flat_map(shares).collect();
        }
    }
}

fn rings(arrays: &[Array]) -> impl Iterator<Item = (ArrayId, &[ArrayId])> {
    arrays.iter().enumerate().filter_map(|(id, array)| match &array.kind {
        ArrayKind::Ring { members } => Some((ArrayId(id), &members[..])),
        _ => None,
    })
}

/// A use of a ring, in the instances in which the member at `place` has its turn.
fn share(used: &Use, place: usize, member: ArrayId) -> Option<Use> {
    let turn = used.turn.as_ref().and_then(Sum::as_constant);
    if turn.is_some_and(|turn| turn != place as i128) {
        return None;
    }
    let mut own = used.clone();
    own.access.array = member;
    if let Some(subscripts) = &mut own.access.subscripts {
        let its_turn = subscripts.remove(0).add_constant(-(place as i128)).zero_set();
        own.domain = own.domain.intersect(&its_turn).coalesce();
    }
    Some(own)
}
