"""What keeps other sites, and markup inside documents, from acting as the user."""

from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from workbench.web.connections import current_store

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; img-src 'self'"
)


def install(app: Flask) -> None:
    app.before_request(_refuse_cross_site)
    app.after_request(_add_headers)


def _refuse_cross_site() -> None:
    """Go by what the browser says of the request, so no token expires under an idle assessor."""
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return
    if site := request.headers.get("Sec-Fetch-Site"):
        is_ours = site in ("same-origin", "none")
    else:
        # Browsers send Origin with every post. A request with neither header is a script's.
        origin = request.headers.get("Origin")
        public = urlsplit(current_store().settings.public_url)
        ours = [None, f"{request.scheme}://{request.host}", f"{public.scheme}://{public.netloc}"]
        is_ours = origin in ours
    if not is_ours:
        abort(403, "This request came from another site, so it was refused.")


def _add_headers(response: Response) -> Response:
    picture_hosts = ""
    if response.status_code == 200 and response.mimetype == "text/html":
        hosts = current_store().settings.picture_hosts
        picture_hosts = "".join(f" https://{host} http://{host}" for host in hosts)
    response.headers["Content-Security-Policy"] = _POLICY + picture_hosts
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Referrer-Policy"] = "same-origin"
    if request.endpoint != "static":
        response.headers["Cache-Control"] = "no-store"
    return response
