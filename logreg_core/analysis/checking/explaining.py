"""Say how a user's numbers stand to the run that they meant."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logreg_core.analysis.checking.evidence import Evidence, Reading
from logreg_core.analysis.checking.replaying import Replayer
from logreg_core.analysis.checking.result import Check, Outcome
from logreg_core.analysis.checking.search import Match, Report, fewest_slips
from logreg_core.analysis.checking.shuffles import SEEDS, Shuffles
from logreg_core.analysis.checking.slips import BY_CODE, Program, is_shuffled
from logreg_core.analysis.verdict.verdict import verdict
from logreg_core.arrays import Floats, Indices
from logreg_core.descent.running.run import Run
from logreg_core.descent.running.tolerance import converged_gap
from logreg_core.descent.running.trainer import train
from logreg_core.objective.parameters import in_file_units, parameter_names
from logreg_core.optimum import Cancel, optimum_of
from logreg_core.wording import abridged, distinguishable

FEWEST_DIGITS = 5  # in all; with fewer, one of the many replays would fit by chance
MEANT = Program()


class Departure(NamedTuple):
    place: int  # in the user's list
    update: int
    ours: float
    agreed: int  # the last update whose cost is known to agree


@dataclass(frozen=True)
class Explainer:
    evidence: Evidence
    cancel: Cancel | None

    @property
    def run(self) -> Run:
        return self.evidence.replayer.run

    def check(self, progress: Report | None) -> Check:
        evidence = self.evidence
        if reading := evidence.reading(MEANT):
            return self._reproduced(Match((), MEANT, reading))
        if not evidence.costs and (order := evidence.order_of(in_file_units(self.run.data, self.run.theta))):
            why = f"They match this run's to the digits given, once it is put in the file's own units. {order.note}"
            return self._result(Outcome.MATCH, why, Reading(order, None))
        shuffles = Shuffles.of(self.run, self.cancel) if is_shuffled(self.run) else None
        fits = [] if shuffles and shuffles.one_gives(evidence) else fewest_slips(evidence, progress)
        if len(fits) == 1 and evidence.digits >= FEWEST_DIGITS:
            return self._reproduced(fits[0])
        if fits:
            return self._ambiguous(fits)
        return self._shuffled(shuffles) if shuffles else self._unexplained()

    def _reproduced(self, fit: Match) -> Check:
        run, (order, updates), slips = self.run, fit.reading, fit.slips
        departure = self._departure(updates) if slips else None
        departs_at = departure.update if departure else None
        notes = [self._difference(departure)] if departure else []
        same_end = run.settings.stop == "iterations" or fit.program.path == MEANT
        beyond = int(updates[-1]) - run.iterations if updates is not None and same_end else 0
        if beyond > 0 and departs_at is None:
            departs_at = run.iterations + 1
        if beyond == 1 and not fit.program.extra_updates:
            slips += (BY_CODE["extra_update"],)
        elif beyond > 1:
            notes.append(
                f"Your list goes on for {beyond:,} updates after this run's last, so your stop rule differs."
            )
        if (lost := self._first_lost(updates)) is not None:
            departs_at = min(lost, lost if departs_at is None else departs_at)
            notes.append(
                f"Your cost is not finite at update {lost:,}, as when a probability rounds to 0 or 1 before its "
                "logarithm is taken; np.logaddexp on the score avoids that."
            )
        notes += [order.note] if order else []

        if slips:
            found = [slip.mistake for slip in slips]
            if "extra_update" in (slip.code for slip in slips) and run.settings.stop == "iterations":
                found.append(
                    f"Your numbers are those of {run.iterations + 1:,} updates, not {run.iterations:,}."
                )
            proof = (
                f"Replaying {'both' if len(slips) > 1 else 'that'} gives your numbers to the digits given."
            )
            why, outcome = " ".join([*found, proof, *notes]), Outcome.EXPLAINED
        elif departs_at is not None:
            why, outcome = (
                " ".join(["Your costs agree with the lab's at first.", *notes]),
                Outcome.UNEXPLAINED,
            )
        else:
            why, outcome = " ".join([self._agreement(updates), *notes]), Outcome.MATCH
        return self._result(outcome, why, fit.reading, fit.program, slips=slips, departs_at=departs_at)

    def _agreement(self, updates: Indices | None) -> str:
        what = (
            "Your parameters" if updates is None else "Your numbers" if self.evidence.theta else "Your costs"
        )
        partly = updates is not None and not self.evidence.theta and updates[-1] < self.run.iterations - 1
        extent = f", as far as they go: to update {updates[-1]:,}" if updates is not None and partly else ""
        few = (
            " Those digits are few, so give more to be sure."
            if self.evidence.digits < 2 * FEWEST_DIGITS
            else ""
        )
        return f"{what} are this run's, to the digits given{extent}.{few}"

    def _ambiguous(self, fits: list[Match]) -> Check:
        named = [" and ".join(f'"{slip.title}"' for slip in fit.slips) for fit in fits]
        if len(fits) > 1:
            why = f"Several causes give these digits: {abridged(named, 4, '; ')}."
        else:
            why = f"{named[0]} gives these digits, but so few could agree by chance."
        more = "Give more digits" if self.evidence.costs else "Give more digits, or your list of costs"
        candidates = tuple(tuple(sorted(slip.code for slip in fit.slips)) for fit in fits)
        reading = fits[0].reading
        departure = self._departure(reading.updates)
        why = f"Your numbers are not this run's. {why} {more}, to tell."
        return self._result(
            Outcome.AMBIGUOUS, why, reading, candidates=candidates, departs_at=departure and departure.update
        )

    def _shuffled(self, shuffles: Shuffles) -> Check:
        evidence = self.evidence
        updates = shuffles.likeliest_updates(evidence)[0] if evidence.costs else None
        ends = [run.cost for run in shuffles.runs]
        why = (
            "A shuffled run cannot be matched digit for digit, because your code draws other rows than the lab's. "
            f"Over {SEEDS} seeds the lab's cost ends between {' and '.join(distinguishable(min(ends), max(ends)))}. "
        )
        if covered := shuffles.cover(evidence):
            why += "Your numbers lie within the spread over those seeds, as right code's would."
        else:
            why += "Your numbers lie outside the spread over those seeds, so more than the shuffle differs."
        why += " For an exact check, take the rows in file order in both."
        reading = Reading(evidence.orders[0] if evidence.theta else None, updates)
        return self._result(
            Outcome.LIKE_A_SHUFFLE if covered else Outcome.UNEXPLAINED, why, reading, spread=shuffles.band()
        )

    def _unexplained(self) -> Check:
        evidence, run = self.evidence, self.run
        updates = self._closest_updates() if evidence.costs else None
        departure = self._departure(updates)
        reading = Reading(evidence.orders[0] if evidence.theta else None, updates)
        where, departs_at = self._difference(departure), departure and departure.update
        if self._is_rounding(departure):
            why = (
                f"{where} But this run is so sensitive that rounding alone changes those digits, so two right "
                "programs differ too. Check at a lower rate, or after fewer updates."
            )
            return self._result(Outcome.ROUNDING, why, reading, departs_at=departs_at)
        worked = min(departure.agreed + 1 if departure else 1, run.iterations) or None
        why = f"{where} No known slip, alone or with another, gives your numbers."
        found = self._result(Outcome.UNEXPLAINED, why, reading, departs_at=departs_at, worked_update=worked)
        if evidence.theta and found.gap < converged_gap(run.data) < (run.cost - self._best_cost) / 100:
            advice = "That suggests a solver, whose last digits depend on its tolerance, and not this run of descent."
        else:
            listed = (
                ""
                if departure and departure.update <= departure.agreed + 1
                else ", or give every update's cost"
            )
            advice = f"Go through update {worked:,} beside your own{listed}." if worked else ""
        return replace(found, explanation=f"{found.explanation} {advice}".strip())

    def _closest_updates(self) -> Indices:
        """The timing under which the user's costs follow the run for longest, and then miss it by least."""
        theirs, end = self.evidence.costs, self.run.iterations
        assert theirs

        def closeness(updates: Indices) -> tuple[int, bool]:
            departure = self._departure(updates)
            return (departure.place if departure else len(updates)), bool(updates[-1] <= end)

        choices = [timing.updates(end) for timing in self.evidence.timings]
        rising = [updates for updates in choices if updates[0] >= 0 and (np.diff(updates) > 0).all()]
        return max(rising, key=closeness, default=np.arange(len(theirs)))

    def _departure(self, updates: Indices | None) -> Departure | None:
        if updates is None:
            return None
        for part in (updates[:3], updates):
            ours = self.evidence.replayer.costs(MEANT, part)
            if (place := self.evidence.agreeing(ours)) < len(part):
                return Departure(
                    place, int(updates[place]), float(ours[place]), int(updates[place - 1]) if place else 0
                )
        return None

    def _difference(self, departure: Departure | None) -> str:
        theta, costs = self.evidence.theta, self.evidence.costs
        if departure and costs:
            place = departure.place
            theirs, ours = costs.show(place, costs.values[place]), costs.show(place, departure.ours)
            when = f"at update {departure.update:,}" if departure.update else "at the start"
            how = "first depart" if departure.update - departure.agreed <= 1 else "already differ"
            return f"Your costs {how} {when}: {theirs}, where the lab has {ours}."
        if not theta:
            return "Your costs end elsewhere than this run's."
        places = self.evidence.orders[0].places
        with np.errstate(over="ignore"):
            place = int(np.argmax(np.abs(theta.values - self.run.theta[places]) - theta.half_units))
        name = parameter_names(self.run.data)[places[place]]
        theirs, ours = (
            theta.show(place, theta.values[place]),
            theta.show(place, self.run.theta[places[place]]),
        )
        return f'Your parameters differ most at "{name}": {theirs}, where the lab has {ours}.'

    def _is_rounding(self, departure: Departure | None) -> bool:
        """Whether a change in the rate's last digit moves the run nearly as far as the user's numbers are off."""
        run, theta, costs = self.run, self.evidence.theta, self.evidence.costs
        if run.settings.searches:
            return False
        nudged = train(run.data, run.resolved.but(learning_rate=run.rate * (1 + 1e-15)), cancel=self.cancel)
        with np.errstate(over="ignore", invalid="ignore"):
            if departure and costs:
                again = Replayer(nudged, self.cancel).costs(MEANT, np.array([departure.update]))[0]
                return bool(
                    100 * abs(again - departure.ours) > abs(costs.values[departure.place] - departure.ours)
                )
            if not theta:
                return False
            missed_by = np.abs(theta.values - run.theta[self.evidence.orders[0].places]).max()
            return bool(100 * np.abs(nudged.theta - run.theta).max() > missed_by)

    def _first_lost(self, updates: Indices | None) -> int | None:
        costs = self.evidence.costs
        if updates is None or not costs or np.isfinite(costs.values).all():
            return None
        return int(updates[np.isfinite(costs.values).argmin()])

    @cached_property
    def _best_cost(self) -> float:
        return self.run.cost - verdict(self.run, self.cancel).gap

    def _result(
        self, outcome: Outcome, why: str, reading: Reading, program: Program = MEANT, **more: Any
    ) -> Check:
        """With the user's curve, model and gap."""
        evidence, replayer = self.evidence, self.evidence.replayer
        theta: Floats | None = None
        curve, cost = None, math.nan
        if evidence.costs and reading.updates is not None:
            known = np.isfinite(evidence.costs.values)
            curve = reading.updates[known].astype(np.float64), evidence.costs.values[known]
            cost = float(curve[1][-1]) / replayer.cost_scale(program)
        if evidence.theta and reading.order:
            own = np.zeros_like(self.run.theta)
            own[reading.order.places] = evidence.theta.values
            if outcome in (
                Outcome.MATCH,
                Outcome.EXPLAINED,
            ):  # the replay has the digits that printing cut off
                own = replayer.end(program).theta
            with np.errstate(over="ignore", invalid="ignore"):
                theta = replayer.as_trained(program, own)
            cost = self.run.objective.cost(theta)
        gap = cost - self._best_cost
        return Check(
            outcome, f"{why.strip()} {self._about(gap)}".strip(), gap=gap, theta=theta, curve=curve, **more
        )

    def _about(self, gap: float) -> str:
        costs = self.evidence.costs
        rounding = 1e-10 + (float(costs.half_units[-1]) if costs and not self.evidence.theta else 0.0)
        if not math.isfinite(gap):
            return ""
        if optimum_of(self.run).separable:
            return f"You end at a cost of {gap:.3g}; the classes separate, so it can always be lowered."
        if gap < -rounding:
            return f"Your last cost is below the optimum, {self._best_cost:.7g}, so it cannot be this cost."
        if gap <= rounding:
            return "You end at the optimum, as far as these digits show."
        return f"You end {gap:.3g} above the optimum, {self._best_cost:.7g}."
