from dataclasses import replace
from pathlib import Path

import click

from workbench.cli.options import db_option, open_campaign, read_options
from workbench.cli.output import progress, remark, write_output
from workbench.cli.request_options import request_options
from workbench.engines import fetching
from workbench.engines.fetching import Engine, FetchRequest
from workbench.engines.http_engine import HttpEngine
from workbench.formats.io.options import ReadOptions
from workbench.formats.runs.run_text import fits_trec, format_run
from workbench.formats.texts.topics import read_topics
from workbench.records import Topic


@click.command()
@click.argument("engine_name", metavar="ENGINE")
@request_options(FetchRequest, "request")
@click.option("--topics", "topics_file", metavar="FILE", help="Use these, and store nothing.")
@click.option("-o", "--output", metavar="RUN", help="Write the run to a file, and store nothing.")
@read_options()
@db_option
def fetch(
    engine_name: str,
    request: FetchRequest,
    topics_file: str | None,
    output: str | None,
    options: ReadOptions,
) -> None:
    """Send each topic's title to a search engine, and store the run and the documents' text.

    ENGINE is `builtin`, for BM25 over the campaign's documents, or a TOML file like this:

    \b
      kind = "opensearch"   # or elasticsearch, solr, json
      url = "http://localhost:9200/products"
      body = '{"query": {"match": {"title": "{query}"}}}'

    Fetching a name again keeps the earlier run, with its date added to its name.
    """
    request = replace(request, name=request.name or Path(engine_name).stem)
    if topics_file and engine_name != fetching.BUILTIN:
        only_ids = HttpEngine(Path(engine_name), with_texts=False)
        _write_run(only_ids, read_topics(topics_file, options), request, output)
        return
    from workbench.campaign.search import fetched_runs

    store = open_campaign()
    with progress("Indexing"):
        engine = fetched_runs.open_engine(store, engine_name)
    if topics_file:
        _write_run(engine, read_topics(topics_file, options), request, output)
    elif output:
        _write_run(engine, fetched_runs.topics_to_search(store), request, output)
    else:
        with progress("Fetching"):
            report = fetched_runs.fetch(store, engine, request)
        remark(*report)


def _write_run(
    engine: Engine, topics: list[Topic], request: FetchRequest, path: str | None
) -> None:
    with progress("Fetching"):
        run, _, remarks = fetching.fetch(engine, topics, request)
    write_output(format_run(run, as_trec=fits_trec(run)), path)
    remark(*remarks)
