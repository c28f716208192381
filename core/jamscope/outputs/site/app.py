"""The page's routes. All of them only read, and only from the store."""

import io
import tarfile
from pathlib import Path
from typing import Any

import flask
import prometheus_client
from flask import Response, request
from flask.typing import ResponseReturnValue

from jamscope.outputs.pages import render
from jamscope.outputs.site import words
from jamscope.outputs.site.address import Address
from jamscope.outputs.site.figures import clip_file, stored_figures
from jamscope.outputs.site.history import History
from jamscope.outputs.site.live import Live
from jamscope.outputs.site.metrics import MonitorMetrics
from jamscope.site.records import Clip
from jamscope.site.store import EventFilter, Store
from jamscope.types.errors import JamscopeError
from jamscope.types.sigmf import SIGMF_DATA, SIGMF_META

POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'unsafe-inline'; form-action 'self'; base-uri 'none'"
)
HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
WRONG_HOST = "This monitor does not answer to that name: start it with --serve-name NAME.\n"


def create_app(folder: Path, address: Address, live: Live) -> flask.Flask:
    app = flask.Flask(__name__)  # which serves static/ too
    metrics = prometheus_client.CollectorRegistry()
    metrics.register(MonitorMetrics(folder, live))

    def page(template: str, store: Store, **values: Any) -> str:
        shared = {"store": store, "live": live, "policy": POLICY, "words": words}
        return "".join(render(template, **values, **shared))

    @app.before_request
    def check_host() -> Response | None:
        if address.answers_to(request.headers.get("Host", "")):
            return None
        return Response(WRONG_HOST, 400, mimetype="text/plain")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(JamscopeError)
    def store_failed(error: JamscopeError) -> Response:
        return Response(f"{error}\n", 503, mimetype="text/plain")

    @app.get("/")
    @app.get("/<any(now, history):part>")
    def overview(part: str = "overview") -> str:
        """The page fetches the parts that change."""
        with Store(folder) as store:
            history = None if part == "now" else History.of(store, request.args)
            return page(f"live_{part}.html", store, history=history)

    @app.get("/waterfall")
    def waterfall() -> ResponseReturnValue:
        return live.waterfall(request.args.get("after", 0, type=int))

    @app.get("/events/<int:event_id>")
    def event(event_id: int) -> str:
        with Store(folder) as store:
            stored = store.event(event_id) or flask.abort(404)
            same_as = stored.event.same_as
            visits = store.count(EventFilter(same_as=same_as)) if same_as else 0
            values = {"stored": stored, "figures": stored_figures(store, stored), "visits": visits}
            return page("live_event.html", store, **values)

    @app.get("/events/<int:event_id>/<any(onset, peak):kind>.sigmf")
    def clip(event_id: int, kind: str) -> Response:
        with Store(folder) as store:
            clips = store.clips(event_id) if store.event(event_id) else []
            found = next((clip for clip in clips if clip.kind == kind), None) or flask.abort(404)
            archive = _archive(store, found) or flask.abort(404)
        name = f"{found.stem}.sigmf"
        return flask.send_file(archive, "application/x-tar", as_attachment=True, download_name=name)

    @app.get("/metrics")
    def scrape() -> Response:
        text = prometheus_client.generate_latest(metrics)
        return Response(text, content_type="text/plain; version=0.0.4; charset=utf-8")

    return app


def _archive(store: Store, clip: Clip) -> io.BytesIO | None:
    """A SigMF archive of its pair of files. None, if the monitor has just removed them."""
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for ending in (SIGMF_META, SIGMF_DATA):
            path = clip_file(store, clip, ending)
            if path is None:
                return None
            content = path.read_bytes()
            member = tarfile.TarInfo(f"{clip.stem}/{clip.stem}{ending}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    archive.seek(0)
    return archive
