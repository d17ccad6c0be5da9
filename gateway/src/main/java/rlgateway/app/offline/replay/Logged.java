package rlgateway.app.offline.replay;

import rlgateway.app.offline.Answer;
import rlgateway.app.offline.Visit;

/**
 * One request of a log.
 *
 * @param startMillis since 1970
 * @param size the length of its line
 */
record Logged(long startMillis, Visit visit, Answer answer, int size) {}
