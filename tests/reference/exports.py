"""Run the exported R scripts in R, and keep what it prints: python -m tests.reference.exports

The first argument, if any, is the path of Rscript.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.export.studies import R_CASES, R_VALUES, code_of
from tsengine.app.export.r_script import r_script

DRIVER = """
pdf(NULL)
run <- function(file) tryCatch({
  own <- new.env()
  capture.output(source(file, own, encoding = "UTF-8"))
  stopifnot(!exists("ran", own))
  unname(as.matrix(own$result))[unique(c(1, nrow(own$result))), , drop = FALSE]
}, error = function(error) paste("Error:", conditionMessage(error)))
versions <- paste0(R.version.string, ", forecast ", packageVersion("forecast"))
results <- lapply(commandArgs(TRUE), run)
answer <- list(versions = versions, results = results)
cat(jsonlite::toJSON(answer, digits = I(9), auto_unbox = TRUE))
"""


def in_r(scripts, rscript):
    with tempfile.TemporaryDirectory() as folder:
        for i, script in enumerate([DRIVER, *scripts]):
            Path(folder, f"{i}.R").write_text(script, "utf-8")
        files = [f"{i}.R" for i in range(len(scripts) + 1)]
        return json.loads(subprocess.check_output([rscript, *files], cwd=folder))


if __name__ == "__main__":
    scripts = {name: r_script(make()) for name, make in R_CASES.items()}
    answer = in_r([*scripts.values()], (*sys.argv[1:], "Rscript")[0])
    kept = {"versions": answer["versions"]}
    for (name, script), rows in zip(scripts.items(), answer["results"], strict=True):
        kept[name] = {"first and last": rows, "code": code_of(script)}
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in kept.items())
    R_VALUES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
