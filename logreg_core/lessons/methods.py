"""Lessons on the methods of an optimisation course."""

from logreg_core.lessons.teaching import Claim, Lesson, Trial, per_l

TOPIC = "Faster methods"

LESSONS = {
    "newton": Lesson(
        topic=TOPIC,
        title="Line search and Newton's method",
        question=Claim(
            "A fixed rate must be safe where the cost curves most. What if each step looks for itself?"
        ),
        sample="exams",
        trials={
            "fixed": Trial("rate 1/L"),
            "search": Trial("line search", {"learning_rate": "search"}),
            "lbfgs": Trial("L-BFGS", {"optimizer": "lbfgs"}),
            "newton": Trial("Newton", {"optimizer": "newton"}),
        },
        claims=(
            Claim(
                "The fixed rate takes {fixed.updates:,} updates to converge. A line search lengthens its step where "
                "the cost is flatter, and takes {search.updates:,}, or {search.passes:,.0f} passes with its trials.",
                lambda r: r.fixed.converged and r.search.converged and r.search.updates < r.fixed.updates,
            ),
            Claim(
                "Newton's method turns the step by the curvature as well, and needs {newton.updates:,} updates. "
                "{newton.theory.pace}",
                lambda r: r.newton.converged and r.newton.updates < r.search.updates,
            ),
            Claim(
                "L-BFGS learns the curvature from its own last steps, without a Hessian, and needs "
                "{lbfgs.updates:,} updates.",
                lambda r: r.lbfgs.converged,
            ),
        ),
        chart="gap",
        log_x=True,
        opens="newton",
        control="scale",
        try_it=Claim(
            "Switch the scaling to raw: Newton's costs stay the same, step for step. Then try plain descent there.",
            lambda r: r.raw.has_the_costs_of(r.newton),
        ),
        probes={"raw": Trial("Newton, raw", {"optimizer": "newton"}, "none")},
    ),
    "bounds": Lesson(
        topic=TOPIC,
        title="What the theory promises",
        question=Claim(
            "The textbook bounds the gap by 1/t for plain descent and by 1/t² for FISTA. How close are they?"
        ),
        sample="valley",
        trials={
            "plain": Trial("plain descent", epochs=1000),
            "fista": Trial("FISTA", {"optimizer": "fista"}, epochs=1000),
        },
        claims=(
            Claim(
                "After {plain.updates:,} updates the theory allows plain descent a gap of {plain.promised:.2g}, and "
                "it has {plain.gap:.2g}: a bound must hold for the worst cost of its kind.",
                lambda r: r.plain.above_optimum and r.plain.gap < r.plain.promised,
            ),
            Claim(
                "For the same work FISTA is allowed {fista.promised:.2g}, and has {fista.gap:.2g}. Its cost "
                "ripples on the way, which is momentum at work and no sign of too large a rate.",
                lambda r: (
                    r.fista.above_optimum
                    and r.fista.gap < r.fista.promised
                    and r.fista.steady
                    and r.fista.rises > 1
                ),
            ),
        ),
        chart="gap",
        log_x=True,
        bound=True,
        opens="plain",
        control="learning_rate",
        try_it=Claim(
            "Drag the learning rate: the bound moves with it, and is gone once the rate passes 2/L.",
            lambda r: r.slower.promised > r.plain.promised and r.past.theory.bound is None,
        ),
        probes={
            "slower": Trial("rate 0.5/L", epochs=1000, fitted=lambda data: per_l(0.5, data)),
            "past": Trial("rate 2.1/L", epochs=1000, fitted=lambda data: per_l(2.1, data)),
        },
    ),
}
