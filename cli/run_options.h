/* The options that `run` and `check` share. */
#pragma once

#include "cli/command.h"
#include "gen/run/run.h"

/* Loads the job, and fills in --entity, --incremental, --date and the time of creation. */
bool start_run_request(const struct arguments *args, struct run_request *request, struct error *err);
/* Sets the date and time again, for a later run. */
bool date_run_request(const struct arguments *args, struct arena *mem, struct run_request *request, struct error *err);
