/* `geodet diff --ranks`. Rank 0 calls these, and the other ranks follow its orders. */
#pragma once

#include "launcher.h"

#include "cases/cases.h"

typedef struct rank_session rank_session;

/* As launcher_start. */
rank_session *session_start(const launch_settings *settings);

/* Starts the back end and a communicator on every rank, or fills in where->problem. */
void session_open(rank_session *session, target *where);

/* What each rank found. Valid until the next call. */
const rank_finding *session_check(rank_session *session, const test_case *entry);

void session_stop(rank_session *session);
