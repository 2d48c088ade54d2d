"""Reading a study's data as a model needs it."""

from dataclasses import replace

from playtype.api.inputs import Inputs
from playtype.api.model import Model
from playtype.common.errors import PlaytypeError
from playtype.common.progress import logger
from playtype.program.compiler import Program, compile_program
from playtype.study.schema import AnalysisSettings, StudySettings


def fitted_to(inputs: Inputs, model: Model) -> tuple[Inputs, Program | None]:
    """The inputs with the model's log mapping beneath their own, and the program to run over them."""
    if (model.file.definitions is None) != (inputs.table is not None):
        trained, give = ("logs", "logs") if model.file.definitions else ("a ready table", "one with --table")
        raise PlaytypeError(f"This model was trained on {trained}. Give it {give}.")
    settings = inputs.settings
    stored = model.file.mapping.model_dump(exclude_defaults=True) if model.file.mapping else {}
    own = settings.log.model_dump(exclude_defaults=True)
    if own.get("format", stored.get("format")) != stored.get("format"):
        stored = {"columns": stored.get("columns", {})}
    if own.get("time", stored.get("time")) != stored.get("time"):
        stored.pop("time_unit", None)
    analysis = AnalysisSettings(auto=False, difficulty=settings.analysis.difficulty)
    fitted = replace(inputs, settings=settings.model_copy(update={"analysis": analysis}))
    program = model.classifier.program
    with inputs.placing_errors():
        return fitted.with_options(**stored).with_options(**own), program and _narrowed(program, settings)


def _narrowed(program: Program, settings: StudySettings) -> Program:
    """The model's program, which also drops what the study's own ``where`` does."""
    definitions, log = program.definitions, settings.log
    windows = {key: getattr(settings.analysis, key) for key in ("first_segments", "first_seconds")}
    for key, given in {"context": log.context, **windows}.items():
        if given not in (None, getattr(definitions, key)):
            logger.warning(f"The model keeps the {key} that it was trained with, so {given!r} is not used.")
    if log.where in (None, definitions.where):
        return program
    where = f"({definitions.where}\n) and ({log.where}\n)" if definitions.where else log.where
    return compile_program(
        definitions.model_copy(update={"where": where, "fields": settings.fields | definitions.fields})
    )
