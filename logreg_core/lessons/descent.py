"""Lessons on plain batch descent: its rate, its stop and the shape of its cost."""

from logreg_core.lessons.teaching import Claim, Lesson, Trial, per_l, until

TOPIC = "Plain descent"

LESSONS = {
    "rates": Lesson(
        topic=TOPIC,
        title="Rates too small and too large",
        question=Claim(
            "Three rates, 500 updates each. L is the most that the cost can curve.",
            lambda r: r.small.updates == r.good.updates == r.large.updates == 500,
        ),
        sample="exams",
        trials={
            "small": Trial("rate 0.01/L", epochs=500, fitted=lambda data: per_l(0.01, data)),
            "good": Trial("rate 1/L", epochs=500, fitted=lambda data: per_l(1, data)),
            "large": Trial("rate 30/L", epochs=500, fitted=lambda data: per_l(30, data)),
        },
        claims=(
            Claim(
                "Rate {small.rate:g} goes downhill at every step, but is still {small.gap:.2g} above the "
                "optimum. Rate {good.rate:g} converges.",
                lambda r: r.small.always_fell and not r.small.converged and r.good.converged,
            ),
            Claim(
                "Rate {large.rate:g} is far past the safe limit 2/L = {large.limit:.3g}: it jumps across the "
                "valley, and the cost swings as high as {large.highest:.3g}.",
                lambda r: not r.large.steady and r.large.rose_above_start,
            ),
        ),
        chart="cost",
        log_x=True,
        opens="good",
        control="learning_rate",
        try_it=Claim(
            "Drag the learning rate up past the 2/L mark, and find where the curve starts to swing.",
            lambda r: not r.large.steady and r.good.steady,
        ),
    ),
    "stop-policies": Lesson(
        topic=TOPIC,
        title="Three ways to stop",
        question=Claim(
            "The classic tutorial stops after a number of updates, on a small change in cost, or on a "
            "small gradient. Does any of them mean that the run has arrived?"
        ),
        sample="exams",
        trials={
            "count": Trial("{run.updates:,} updates at rate 1e-6", until("iterations", 5001, 1e-6), "none"),
            "cost": Trial("cost change < 1e-6", until("cost", 1e-6, 0.001), "none"),
            "slope": Trial("gradient < 0.05", until("gradient", 0.05, 0.001), "none"),
        },
        claims=(
            Claim(
                "The count ends at a cost of {count.cost:.4f}. The gradient rule fires after {slope.updates:,} "
                "updates, at {slope.cost:.4f}, and the cost rule after {cost.updates:,}, at {cost.cost:.4f}.",
                lambda r: (
                    (r.count.stop_reason, r.cost.stop_reason, r.slope.stop_reason)
                    == ("iterations", "cost", "gradient")
                ),
            ),
            Claim(
                "The optimum is {cost.best:.4f}, and none of the three runs is near it. A stop rule sees that "
                "progress is slow; it cannot see how far there is to go.",
                lambda r: (
                    (r.cost.stop_reason, r.slope.stop_reason) == ("cost", "gradient")
                    and all(run.steady and run.gap > 0.01 for run in (r.count, r.cost, r.slope))
                ),
            ),
        ),
        chart="cost",
        opens="count",
        control="learning_rate",
        try_it=Claim(
            "Drag the learning rate up: on raw columns the run turns unstable long before it nears the optimum.",
            lambda r: not r.faster.steady and r.fast.gap > 0.01 and r.faster.gap > 0.01,
        ),
        probes={
            "fast": Trial("rate 2/L", scale="none", epochs=5001, fitted=lambda data: per_l(2, data)),
            "faster": Trial("rate 10/L", scale="none", epochs=5001, fitted=lambda data: per_l(10, data)),
        },
    ),
    "scaling": Lesson(
        topic=TOPIC,
        title="Why scaling matters",
        question=Claim(
            "Standardising changes neither the model nor its best cost. So why does it change how descent goes?"
        ),
        sample="exams",
        trials={
            "raw": Trial("raw, {run.updates:,} updates", until("iterations", 5001, 0.001), "none"),
            "same": Trial("standardised, 5,001 updates", until("iterations", 5001, 0.001)),
            "longer": Trial("standardised, gradient < 0.02", until("gradient", 0.02, 0.001)),
            "auto": Trial("standardised, rate 1/L"),
        },
        claims=(
            Claim(
                "At rate 0.001, 5,001 updates reach {raw.cost:.4f} on raw columns and {same.cost:.4f} on "
                "standardised ones. Going on to {longer.updates:,} updates reaches {longer.cost:.4f}.",
                lambda r: (
                    r.raw.updates == 5001 < r.longer.updates and r.raw.cost > r.same.cost > r.longer.cost
                ),
            ),
            Claim(
                "Standardising widens the valley, from a condition number of {raw.condition:,.0f} to "
                "{same.condition:,.0f}, and lifts the safe rate from {raw.limit:.2g} to {same.limit:.2g}.",
                lambda r: r.raw.condition > 10 * r.same.condition and r.same.limit > 1.1 * r.raw.limit,
            ),
            Claim(
                "Standardised, and with a rate to match, the optimum of {auto.best:.4f} takes "
                "{auto.updates:,} updates.",
                lambda r: r.auto.converged and r.auto.updates < r.longer.updates,
            ),
        ),
        chart="cost",
        log_x=True,
        opens="raw",
        control="scale",
        try_it=Claim(
            "Switch the scaling to standardised, and watch the landscape turn from a trench into a bowl.",
            lambda r: r.raw.condition > 1000 and r.same.condition < 100 and r.same.parameters <= 3,
        ),
    ),
    "valley": Lesson(
        topic=TOPIC,
        title="Momentum and Adam in a narrow valley",
        question=Claim(
            "Even on standardised columns, this cost has a narrow valley; correlated features are the usual cause. "
            "Can a better optimiser cross it?"
        ),
        sample="valley",
        trials={
            "plain": Trial("plain descent"),
            "momentum": Trial("momentum", {"optimizer": "momentum"}),
            "adam": Trial("Adam", {"optimizer": "adam"}),
        },
        claims=(
            Claim(
                "With a condition number of {plain.condition:,.0f}, plain descent needs {plain.updates:,} "
                "updates: the steep walls limit its rate, so it creeps along the floor.",
                lambda r: r.plain.converged and r.plain.condition > 100 and r.plain.updates > 500,
            ),
            Claim(
                "Momentum gathers speed along the floor and needs {momentum.updates:,} updates. Adam, which has "
                "momentum too, needs {adam.updates:,}. Both reach the same optimum as plain descent.",
                lambda r: (
                    all(run.converged for run in (r.plain, r.momentum, r.adam))
                    and max(r.momentum.updates, r.adam.updates) < r.plain.updates
                ),
            ),
        ),
        chart="landscape",
        opens="momentum",
        control="momentum",
        try_it=Claim(
            "Drag the momentum from 0 to 0.99: the path first speeds along the floor, then overshoots its end.",
            lambda r: r.momentum.updates < r.plain.updates and r.heavy.rises > 0,
        ),
        probes={"heavy": Trial("momentum 0.99", {"optimizer": "momentum", "momentum": 0.99}, epochs=2000)},
    ),
}
