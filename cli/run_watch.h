/* `run --watch`. */
#pragma once

#include "cli/command.h"
#include "gen/run/run.h"

/* Goes on until SIGTERM, SIGINT or a failure of the system. */
bool watch_folder(const struct arguments *args, struct run_request *request, struct error *err);
