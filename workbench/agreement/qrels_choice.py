"""The request for one of a campaign's possible qrels. Declaring it loads no campaign code."""

from dataclasses import dataclass

from workbench.agreement.rules import DEFAULT_RULE, RULES
from workbench.errors import RequestError
from workbench.messages import Message
from workbench.requests import Request, option


@dataclass(frozen=True)
class Resolution(Request):
    """How the judgments of a pair become its grade."""

    rule: str = option(
        DEFAULT_RULE,
        Message(
            "How several grades become one: {rules}, or an assessor's name.", rules=", ".join(RULES)
        ),
        "RULE",
        name="resolve",
    )
    with_models: bool = option(False, "Let model labels fill the unjudged pairs.")


@dataclass(frozen=True)
class QrelsChoice(Resolution):
    """Which of a campaign's possible qrels to use."""

    release: str | None = option(None, "Use this release's qrels and runs.", "NAME")
    residual: str | None = option(None, "Leave out the pairs that this release judged.", "NAME")
    current_runs: bool = option(False, "With a release: take the runs that stand now.")

    def check(self) -> None:
        if self.release and (self.rule != DEFAULT_RULE or self.with_models):
            raise RequestError(
                "a release keeps the rule that it was frozen with; choose a release or a rule"
            )
        if self.current_runs and not self.release:
            raise RequestError("the current runs take the place of a release's; name the release")

    @property
    def runs_of(self) -> str | None:
        """The release whose runs are scored, or None for those that stand now."""
        return None if self.current_runs else self.release


OFFICIAL = QrelsChoice()
