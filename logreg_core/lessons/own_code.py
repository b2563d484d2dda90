"""Lessons on bringing your own algorithm."""

from logreg_core.lessons.teaching import Claim, Lesson, Trial, per_l, until
from logreg_core.objective.objective import objective_of

TOPIC = "Your own code"
_SIGNS = "theta = theta - rate*sign(g)"

LESSONS = {
    "own-rule": Lesson(
        topic=TOPIC,
        title="Type your own rule",
        question="What if each update keeps only the sign of the gradient? An update rule is a line of text here.",
        sample="exams",
        trials={
            "plain": Trial("theta - rate*g", until("iterations", 300, 0.3, rule="theta = theta - rate*g")),
            "signs": Trial("theta - rate*sign(g)", until("iterations", 300, 0.3, rule=_SIGNS)),
            "fading": Trial(
                "theta - rate*sign(g)*0.96**t", until("iterations", 300, 0.3, rule=_SIGNS + "*0.96**t")
            ),
        },
        claims=(
            Claim(
                "The plain rule slows down as the gradient shrinks, and after 300 updates is {plain.gap:.2g} above "
                "the optimum.",
                lambda r: r.plain.always_fell and r.plain.gap > 1e-6,
            ),
            Claim(
                "Steps by the sign alone keep their length, so they never settle: they hop about, and end "
                "{signs.gap:.2g} above the optimum.",
                lambda r: not r.signs.steady,
            ),
            Claim(
                "Multiplied by 0.96**t, the sign's steps fade away, and that rule converges.",
                lambda r: r.fading.converged,
            ),
        ),
        chart="gap",
        opens="fading",
        control="rule",
        drag="Change 0.96 to 0.9: the steps fade before they have arrived. Then try a rule of your own.",
    ),
    "own-numbers": Lesson(
        topic=TOPIC,
        title="Why does my code give other numbers?",
        question="A student's loop runs without an error and its cost falls, yet its answer is not the lab's. Why?",
        sample="exams",
        trials={
            "meant": Trial(
                "as meant", epochs=150, fitted=lambda data: per_l(0.5 / objective_of(data).total_weight, data)
            ),
            "student": Trial(
                "the student's code",
                epochs=150,
                fitted=lambda data: {
                    "learning_rate": per_l(0.5 / (total := objective_of(data).total_weight), data)[
                        "learning_rate"
                    ]
                    * total
                },
            ),
        },
        claims=(
            Claim(
                "150 updates at rate {meant.rate:g} should end at a cost of {meant.cost:.4f}. The student's end at "
                "{student.cost:.4f}, which looks better, and is wrong.",
                lambda r: r.student.cost < r.meant.cost - 1e-4,
            ),
            Claim(
                "Given only the student's final parameters, the lab replays the known slips and answers: "
                "“{meant.checked.explanation}”",
                lambda r: r.meant.checked.causes == ["summed_gradient"],
            ),
        ),
        chart="cost",
        opens="meant",
        control="check",
        drag='Under "Check my numbers", cut the digits down to one each, or paste numbers from your own code.',
        pastes="student",
    ),
}
