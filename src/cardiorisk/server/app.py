"""The routes."""

import asyncio
from collections.abc import AsyncIterator
from concurrent.futures import BrokenExecutor
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from starlette.requests import ClientDisconnect

from cardiorisk.common.errors import InputError
from cardiorisk.common.version import __version__
from cardiorisk.common.wording import listed
from cardiorisk.common.workers import helper_process
from cardiorisk.model.assessment import Assessment
from cardiorisk.model.description import ModelDescription
from cardiorisk.model.model import Model
from cardiorisk.model.published.assessment import PublishedAssessment
from cardiorisk.model.tables import explained_blank_csv
from cardiorisk.report.wording import NOT_A_DEVICE
from cardiorisk.server import schema, scoring
from cardiorisk.server.calculator import calculator_page, page_file
from cardiorisk.server.choice import Choice
from cardiorisk.server.guard import Guard
from cardiorisk.server.scoring import Handler, ModelQuery, Reply, RiskQuery

SMALL_BYTES = 8192  # a larger body is scored in another process, so that it stalls no one
LARGE_AT_ONCE = 3  # further large bodies wait unread, which bounds memory
SECONDS_TO_SEND = 120  # so that a stalled upload gives up its place
WhichModel = Annotated[ModelQuery, Query()]
QueryParameters = Annotated[RiskQuery, Query()]
AnyAssessment = PublishedAssessment | Assessment
REFUSALS: dict[int | str, dict[str, Any]] = {
    413: {"model": schema.Refusal, "description": "The body is past a limit."},
    422: {"model": schema.Refusal, "description": "Bad input; `loc` ends in the field."},
}


async def _static(text: str, kind: str, _: Request) -> Response:
    return Response(text, media_type=kind)


class _Scoring:
    """Reads a body up to its limit, and scores it here if small and in a helper if not."""

    def __init__(self, choice: Choice) -> None:
        self.choice = choice
        self._helper: Any = None
        self._room = asyncio.Semaphore(LARGE_AT_ONCE)

    async def reply(
        self, request: Request, handler: Handler, query: RiskQuery, limit: int
    ) -> Response:
        return _response(await self._reply(request, handler, query, limit))

    async def _reply(
        self, request: Request, handler: Handler, query: RiskQuery, limit: int
    ) -> Reply:
        if unknown := sorted(request.query_params.keys() - RiskQuery.model_fields.keys()):
            known = f"The only parameters are {listed(RiskQuery.model_fields)}."
            return scoring.refusal((["query", unknown[0]], known))
        declared = int(request.headers.get("content-length", SMALL_BYTES + 1))
        is_small = declared <= SMALL_BYTES and handler is not scoring.score_file
        try:
            async with nullcontext() if is_small else self._room:
                most = SMALL_BYTES if is_small else limit
                body = None if declared > limit else await self._read(request, most)
                if body is None:
                    return _too_large(limit)
                if is_small:
                    return scoring.answer(self.choice, handler, query, body)
                return await self._in_helper(handler, query, body)
        except (ClientDisconnect, TimeoutError):
            return scoring.refusal((["body"], "The body did not arrive whole."), status=408)

    async def _read(self, request: Request, limit: int) -> bytes | None:
        body = bytearray()
        async with asyncio.timeout(SECONDS_TO_SEND):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    return None
        return bytes(body)

    async def _in_helper(self, handler: Handler, query: RiskQuery, body: bytes) -> Reply:
        try:
            if self._helper is None:
                self._helper = helper_process(scoring.__name__)
                self._helper.submit(scoring.keep_models, self.choice)
            job = self._helper.submit(scoring.answer_with_kept_models, handler, query, body)
            return await asyncio.wrap_future(job)
        except BrokenExecutor:
            self._helper = None
            return scoring.refusal((["body"], "The file could not be read."))

    def close(self) -> None:
        if self._helper:
            self._helper.shutdown(kill_workers=True)


def _response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, reply.headers)


async def _no_such_model(_: Request, error: Exception) -> Response:
    return _response(scoring.refusal((["query", "model"], str(error))))


def _too_large(limit: int) -> Reply:
    return scoring.refusal(
        (["body"], f"The limit for this body is {limit // 2**20} MB."), status=413
    )


def create_app(model: Model, token: str | None = None) -> FastAPI:
    """The page and API for a model, as an ASGI application."""
    choice = Choice(model)
    work = _Scoring(choice)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        work.close()

    # The interactive docs load their scripts from elsewhere, so only /openapi.json is served.
    app = FastAPI(
        title="cardiorisk",
        version=__version__,
        description=f"The risk of {model.specification.meaning.name}. {NOT_A_DEVICE}",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.add_middleware(Guard, token=token)
    app.add_exception_handler(InputError, _no_such_model)

    @app.post(
        "/predict",
        response_model=AnyAssessment | list[AnyAssessment],
        responses=REFUSALS,
        openapi_extra=schema.patients_body(model),
    )
    async def predict(request: Request, query: QueryParameters) -> Response:
        """One patient as an object, or up to 10,000 as a list, in at most 8 MB."""
        return await work.reply(request, scoring.score_json, query, scoring.MAX_JSON_BYTES)

    @app.post(
        "/predict/file",
        response_class=Response,
        responses=REFUSALS | {200: {"content": {"text/csv": {}}}},
        openapi_extra=schema.FILE_BODY,
    )
    async def predict_file(request: Request, query: QueryParameters) -> Response:
        """A table of up to 32 MB as the body. It returns as CSV, each row with a risk or error."""
        return await work.reply(request, scoring.score_file, query, scoring.MAX_FILE_BYTES)

    @app.post("/summary", include_in_schema=False)
    async def summary(request: Request, query: QueryParameters) -> Response:
        """One patient in words, for the page."""
        return await work.reply(request, scoring.summarise_json, query, scoring.MAX_JSON_BYTES)

    @app.get("/model")
    async def describe(query: WhichModel) -> ModelDescription:
        """The model's fields, units and population."""
        return choice.description(query.model)

    @app.get("/template.csv", response_class=Response)
    async def template(query: WhichModel) -> Response:
        """A blank table, with each column's unit or choices in its header."""
        blank = explained_blank_csv(choice.model(query.model).columns)
        return Response(blank, media_type="text/csv")

    @app.get("/", include_in_schema=False)
    async def calculator(query: WhichModel) -> Response:
        return Response(calculator_page(choice, query.model), media_type="text/html")

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    for name in ("page.js", "form.js", "result.js", "upload.js", "page.css"):
        kind = "text/css" if name.endswith(".css") else "text/javascript"
        app.add_route(f"/{name}", partial(_static, page_file(name), kind))

    return app
