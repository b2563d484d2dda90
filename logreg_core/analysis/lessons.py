"""The lessons. To add one, add an entry: the page and the tests pick it up."""

import math
from typing import Any

from logreg_core.analysis.teaching import Claim, Lesson, Trial


def _until(stop: str, threshold: float, rate: float | None = None, **more: Any) -> dict[str, Any]:
    return {"stop": stop, "threshold": threshold, "learning_rate": rate, **more}


LESSONS = {
    "stop-policies": Lesson(
        "Three ways to stop",
        "The classic tutorial stops after a number of updates, on a small change in cost, or on a small "
        "gradient. Does any of them mean that the run has arrived?",
        "exams",
        {
            "count": Trial("5,001 updates at rate 1e-6", _until("iterations", 5001, 1e-6), "none"),
            "cost": Trial("cost change < 1e-6", _until("cost", 1e-6, 0.001), "none"),
            "slope": Trial("gradient < 0.05", _until("gradient", 0.05, 0.001), "none"),
        },
        (
            Claim(
                "The count ends at a cost of {count.cost:.4f}. The gradient rule fires after {slope.updates:,} "
                "updates, at {slope.cost:.4f}, and the cost rule after {cost.updates:,}, at {cost.cost:.4f}.",
                lambda r: r.cost.stop_reason == "cost" and r.slope.stop_reason == "gradient",
            ),
            Claim(
                "The optimum is {cost.best:.4f}, and none of them is near it. A stop rule sees that progress "
                "is slow; it cannot see how far there is to go.",
                lambda r: min(r.count.gap, r.cost.gap, r.slope.gap) > 0.01,
            ),
        ),
    ),
    "variants": Lesson(
        "Batch, stochastic and mini-batch",
        "Give each variant the same rate and the same 100 passes over the rows. Which gets furthest?",
        "exams",
        {
            "full": Trial("batch", {"learning_rate": 0.2}, epochs=100),
            "mini": Trial("mini-batch of 16", {"learning_rate": 0.2, "batch_size": 16}, epochs=100),
            "one": Trial("stochastic", {"learning_rate": 0.2, "batch_size": 1}, epochs=100),
        },
        (
            Claim(
                "For the same work, batch descent makes {full.updates:,} updates and ends {full.gap:.2g} above "
                "the optimum. Mini-batch descent makes {mini.updates:,} and ends {mini.gap:.2g} above it.",
                lambda r: r.mini.gap < r.full.gap,
            ),
            Claim(
                "Stochastic descent makes {one.updates:,} updates and gets close first, but then only jitters: "
                "single rows are noisy, and only a falling rate would let it settle.",
                lambda r: r.one.verdict == "noise_floor",
            ),
        ),
        measure="gap",
    ),
    "raw-noise": Lesson(
        "Small batches on raw columns",
        "The classic tutorial tries single rows and batches of 16 on unscaled scores. Why are its curves so wild?",
        "exams",
        {
            "wild": Trial("one row, rate 0.001", _until("iterations", 5000, 0.001, batch_size=1), "none"),
            "mini": Trial("16 rows, rate 0.001", _until("iterations", 15000, 0.001, batch_size=16), "none"),
            "slow": Trial("one row, rate 2e-6", _until("iterations", 15000, 2e-6, batch_size=1), "none"),
        },
        (
            Claim(
                "At rate 0.001, one row can throw the cost as high as {wild.highest:.2f}. Batches of 16 average "
                "some noise away, and peak at {mini.highest:.2f}. Even a full batch is only safe below "
                "2/L = {wild.limit:.2g}.",
                lambda r: (
                    r.wild.verdict == "unstable" and r.wild.highest > r.mini.highest and r.wild.limit < 0.001
                ),
            ),
            Claim(
                "Rate 2e-6 is calm but slow: it ends at {slow.cost:.4f}, when {slow.best:.4f} is possible. "
                "The cure is scaling, not a smaller rate.",
                lambda r: r.slow.verdict == "stopped_early" and r.slow.condition > 1e4,
            ),
        ),
    ),
    "scaling": Lesson(
        "Why scaling matters",
        "Standardising changes neither the model nor its best cost. So why does it change everything?",
        "exams",
        {
            "raw": Trial("raw, 5,001 updates", _until("iterations", 5001, 0.001), "none"),
            "same": Trial("standardised, 5,001 updates", _until("iterations", 5001, 0.001)),
            "longer": Trial("standardised, gradient < 0.02", _until("gradient", 0.02, 0.001)),
            "auto": Trial("standardised, rate 1/L"),
        },
        (
            Claim(
                "At rate 0.001, 5,001 updates reach {raw.cost:.4f} on raw columns and {same.cost:.4f} on "
                "standardised ones. Going on to {longer.updates:,} updates reaches {longer.cost:.4f}.",
                lambda r: r.raw.cost > r.same.cost > r.longer.cost,
            ),
            Claim(
                "Standardising turns a narrow valley (condition number {raw.condition:,.0f}) into a bowl "
                "({same.condition:,.0f}), and lifts the safe rate from {raw.limit:.2g} to {same.limit:.2g}.",
                lambda r: math.inf > r.raw.condition > 10 * r.same.condition and r.same.limit > r.raw.limit,
            ),
            Claim(
                "With a rate to match, the optimum of {auto.best:.4f} takes just {auto.updates:,} updates.",
                lambda r: r.auto.verdict == "converged" and r.auto.updates < r.longer.updates,
            ),
        ),
        log_x=True,
    ),
    "rates": Lesson(
        "Rates too small and too large",
        "Three rates, 500 updates each. L is the most that the cost can curve.",
        "exams",
        {
            "small": Trial("rate 0.01/L", epochs=500, rate_times_l=0.01),
            "good": Trial("rate 1/L", epochs=500, rate_times_l=1),
            "large": Trial("rate 30/L", epochs=500, rate_times_l=30),
        },
        (
            Claim(
                "Rate {small.rate:g} goes downhill at every step, but is still {small.gap:.2g} above the "
                "optimum. Rate {good.rate:g} converges.",
                lambda r: r.small.verdict == "stopped_early" and r.good.verdict == "converged",
            ),
            Claim(
                "Rate {large.rate:g} is far past the safe limit 2/L = {large.limit:.3g}: it jumps across the "
                "valley, and the cost swings as high as {large.highest:.2f}.",
                lambda r: r.large.verdict == "unstable",
            ),
        ),
        log_x=True,
    ),
    "chance": Lesson(
        "A noisy batch that stops by chance",
        "Stochastic descent, told to stop when the gradient is below 0.01. Whose gradient?",
        "exams",
        {
            "lucky": Trial(
                "one row's gradient", _until("gradient", 0.01, 0.05, batch_size=1, check="update")
            ),
            "whole": Trial("the gradient on all rows", _until("gradient", 0.01, 0.05, batch_size=1)),
        },
        (
            Claim(
                "The textbook check stops after {lucky.updates:,} updates, because one easy row had a tiny "
                "gradient. The gradient on all rows was still {lucky.gradient:.2g}.",
                lambda r: r.lucky.stop_reason == "gradient" and r.lucky.gradient > 0.02,
            ),
            Claim(
                "Judged on all rows, the run goes on for {whole.updates:,} updates and ends {whole.gap:.2g} "
                "above the optimum, not {lucky.gap:.2g}.",
                lambda r: r.whole.gap < r.lucky.gap / 3,
            ),
        ),
    ),
    "valley": Lesson(
        "Momentum and Adam in a narrow valley",
        "Correlated features make a valley that no scaling can widen. Can a better optimiser cross it?",
        "valley",
        {
            "plain": Trial("plain descent"),
            "momentum": Trial("momentum", {"optimizer": "momentum"}),
            "adam": Trial("Adam", {"optimizer": "adam"}),
        },
        (
            Claim(
                "With a condition number of {plain.condition:,.0f}, plain descent needs {plain.updates:,} "
                "updates: the steep walls limit its rate, so it creeps along the floor.",
                lambda r: r.plain.verdict == "converged" and 100 < r.plain.condition < math.inf,
            ),
            Claim(
                "Momentum gathers speed along the floor and needs {momentum.updates:,}. Adam, which has "
                "momentum too, needs {adam.updates:,}. All reach the same optimum.",
                lambda r: (
                    r.momentum.verdict == r.adam.verdict == r.plain.verdict == "converged"
                    and max(r.momentum.updates, r.adam.updates) < r.plain.updates
                ),
            ),
        ),
        measure="gap",
    ),
    "separable": Lesson(
        "Separable data",
        "When a line splits the classes perfectly, where does descent end?",
        "separable",
        {
            "long": Trial("50,000 updates", epochs=50_000),
            "short": Trial("500 updates", epochs=500),
            "penalised": Trial("L2 penalty 1", {"l2": 1}),
        },
        (
            Claim(
                "Nowhere. From 500 to 50,000 updates the cost falls from {short.cost:.2g} to {long.cost:.2g}, "
                "because the coefficients' length grows from {short.size:.1f} to {long.size:.1f}.",
                lambda r: r.long.verdict == "separable" and r.long.size > r.short.size,
            ),
            Claim(
                "A penalty puts a price on length. That problem has an optimum, of length "
                "{penalised.size:.1f}, and descent reaches it in {penalised.updates:,} updates.",
                lambda r: r.penalised.verdict == "converged",
            ),
        ),
        log_x=True,
    ),
    "overfitting": Lesson(
        "Overfitting and the penalty",
        "Polynomial terms let the boundary bend. 30% of the rows are held out to judge it. How much is too much?",
        "rings",
        {
            "line": Trial("straight line", holdout=0.3),
            "free": Trial(
                "polynomial", _until("iterations", 20_000, optimizer="nesterov"), degree=6, holdout=0.3
            ),
            "tamed": Trial(
                "polynomial, L2 penalty 1", {"l2": 1, "optimizer": "nesterov"}, degree=6, holdout=0.3
            ),
        },
        (
            Claim(
                "A straight line is too stiff: it gets {line.holdout_accuracy:.0%} of the holdout right, where "
                "the penalised curve gets {tamed.holdout_accuracy:.0%}.",
                lambda r: r.line.holdout_accuracy < r.tamed.holdout_accuracy - 0.05,
            ),
            Claim(
                "Left free, degree {free.degree} learns the noise: its cost is {free.cost:.3f} on the training "
                "rows but {free.holdout_cost:.2f} on the holdout.",
                lambda r: r.free.holdout_cost > 2 * r.free.cost,
            ),
            Claim(
                "The penalty fits the training rows less well, and brings the holdout's cost down to "
                "{tamed.holdout_cost:.2f}.",
                lambda r: r.tamed.cost > r.free.cost and r.tamed.holdout_cost < r.free.holdout_cost,
            ),
        ),
        log_x=True,
    ),
}
