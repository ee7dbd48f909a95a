"""A document's chains as one person has them: where they start from, edits, and recording."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import select
from sqlalchemy.orm import Session

from annotator import arranging, decisions, gold, history
from annotator.chain_links import is_anaphor_of, is_binding, links_beside
from annotator.decisions import Circumstances
from annotator.mentions import answer_of
from annotator.packing import pack_chains, unpack_chains
from annotator.tables import (
    ANAPHOR,
    CHAINS,
    DRAFT,
    Analysis,
    Decision,
    Document,
    Item,
    Standing,
)
from annotator.viewer import Viewer
from resolver.annotations import Annotations, Answer, Kind, Mention, chains_of
from resolver.document import Span
from resolver.errors import InputError

Chain = tuple[Mention, ...]


@dataclass(frozen=True)
class Chains:
    """Each edit gives new ones. An anaphor goes wherever the antecedent of its answer goes."""

    text: str
    answers: tuple[Answer, ...]
    stored: Sequence[Sequence[Mention]]
    own: Decision | None = None  # The one that the next edit replaces.
    origin: str = ""  # Where there is none: "model", "imported", "gold", or nothing.
    suggested_by: str | None = None

    @cached_property
    def all(self) -> list[Chain]:
        links = links_beside(self.answers, self.stored, self.text)
        return chains_of(Annotations(self.answers, tuple(links)))

    @property
    def is_complete(self) -> bool:
        return self.own is not None and self.own.kind == CHAINS

    def of(self, mention: Mention) -> Chain:
        return next((chain for chain in self.all if mention in chain), (mention,))

    def joined(self, mentions: Iterable[Mention]) -> "Chains":
        parts = {self.of(self.known_as(mention)) for mention in mentions}
        if len(parts) < 2:
            raise InputError("Those are in one chain already.")
        return self._with(parts, [[mention for part in parts for mention in part]])

    def split(self, mention: Mention, *, with_later: bool) -> "Chains":
        chain = self.of(mention)
        self._check_free(mention)
        tied = chains_of(Annotations(self.answers))
        first_of = {other: group[0] for group in tied for other in group}
        own = first_of.get(mention, mention)
        firsts = {other: first_of.get(other, other) for other in chain}
        leaving = [m for m in chain if firsts[m] == own or (with_later and firsts[m] > own)]
        if len(leaving) == len(chain):
            raise InputError("Nothing would be left behind, so there is nothing to split.")
        return self._with([chain], [leaving, [m for m in chain if m not in leaving]])

    def rebounded(self, mention: Mention, new: Mention) -> "Chains":
        chain = self.of(mention)
        self._check_free(mention)
        if any(mention in a.antecedents for a in self.answers if is_binding(a)):
            raise InputError("An anaphor's answer names these very words. Change it with d.")
        if self.of(new) not in {chain, (new,)}:
            raise InputError("Those words are in another chain. Enter joins the two.")
        return self._with([chain], [{*chain, new} - ({mention} - {new})])

    def known_as(self, mention: Mention) -> Mention:
        answer = self._answer_for(mention)
        return answer.anaphor if answer else mention

    def _answer_for(self, mention: Mention) -> Answer | None:
        binding = filter(is_binding, self.answers)
        return next((a for a in binding if is_anaphor_of(mention, a, self.text)), None)

    def _check_free(self, mention: Mention) -> None:
        if self._answer_for(mention):
            raise InputError(
                f"“{mention[0].of(self.text)}” follows its answer. Change that with d."
            )

    def _with(self, old: Iterable[Chain], new: Iterable[Iterable[Mention]]) -> "Chains":
        wanted = {*self.all} - {*old} | {tuple(sorted(chain)) for chain in new}
        edited = replace(self, stored=sorted(chain for chain in wanted if len(chain) > 1))
        if edited.all != edited.stored:
            raise InputError("That contradicts an anaphor's answer. Change the answer with d.")
        return edited


def seen_by(session: Session, viewer: Viewer, document: Document, *, is_ruling: bool) -> Chains:
    """Their own, else the file's, else the model's. Only a ruling starts from other people's."""
    item, is_blind = item_of(session, document.id), document.collection.is_blind
    own = None
    if item and is_ruling:
        own = decisions.ruling_on(session, item)
    elif item:
        own = decisions.own_answer(session, viewer.id, item)
    found = Chains(document.text, _answers(session, viewer, document, is_ruling), [], own)
    if own:
        return replace(found, stored=unpack_chains(own.content or ""))
    if is_ruling and (rows := gold.rows_of(session, document.id, CHAINS)):
        return replace(found, stored=unpack_chains(rows[0].decision.content or ""), origin="gold")
    if is_blind and not is_ruling:
        return found
    links = history.imported_links(session, document.id)
    if document.has_all_links:
        return replace(
            found, stored=chains_of(Annotations(found.answers, links)), origin="imported"
        )
    suggested = select(Analysis.chains, Analysis.chain_model).filter_by(document_id=document.id)
    packed, model = session.execute(suggested).first() or ("", None)
    links += tuple(links_beside(found.answers, unpack_chains(packed), document.text))
    stored = chains_of(Annotations(found.answers, links))
    return replace(found, stored=stored, origin="model", suggested_by=model)


def item_of(session: Session, document_id: int) -> Item | None:
    return session.scalar(select(Item).filter_by(kind=CHAINS, document_id=document_id))


def record(
    session: Session, document: Document, chains: Chains, how: Circumstances, *, is_complete: bool
) -> Decision:
    """Only complete chains are gold."""
    item = item_of(session, document.id)
    if item is None:
        item = arranging.new_item(document, CHAINS, Span(0, 0), word=CHAINS, is_asked=False)
        session.add(item)
        session.flush()
    model = chains.own.suggested_by if chains.own else chains.suggested_by
    decision = Decision(
        item_id=item.id,
        kind=CHAINS if is_complete else DRAFT,
        content=pack_chains(chains.all),
        suggested_by=model,
        suggestion_visible=model is not None,
        **how.columns(session),
    )
    session.add(decision)
    arranging.follow(session, decision)
    return decision


def _answers(
    session: Session, viewer: Viewer, document: Document, is_ruling: bool
) -> tuple[Answer, ...]:
    """As in the document view: one's own, else gold that waits for no further answer."""
    found = {}
    if document.collection_id in viewer.sees_answers:
        rows = gold.rows_of(session, document.id)
        found = {r.item_id: r.decision for r in rows if is_ruling or not r.decision.item.missing}
    if not is_ruling:
        own = select(Decision).join(Standing).join(Item, Item.id == Standing.item_id)
        own = own.where(Item.kind == ANAPHOR, Item.document_id == document.id)
        own = own.where(Standing.user_id == viewer.id, Standing.kind != Kind.SKIPPED)
        found |= {d.item_id: d for d in session.scalars(own)}
    return tuple(map(answer_of, found.values()))
