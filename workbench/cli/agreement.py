from workbench.answers import agreement as answers
from workbench.campaign.results.agreement import AgreementRequest, table
from workbench.cli.help import command
from workbench.cli.options import answer_options, db_option, open_campaign
from workbench.cli.output import print_answer, progress
from workbench.cli.request_options import request_options


@command(everyday="--by --matters --details --format")
@request_options(AgreementRequest, "request")
@answer_options
@db_option
def agreement(request: AgreementRequest) -> None:
    """Say how well assessors agree. A name that ends in _binary is on relevant or not."""
    with progress("Measuring agreement"):
        found = table(open_campaign(), request)
    print_answer(found, lambda whole: answers.answer(whole, request))
