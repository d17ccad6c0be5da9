package rlgateway.app.offline.cases;

import java.util.List;
import rlgateway.app.offline.Answer;
import rlgateway.app.offline.Visit;

/** Steps that start with empty counters. Their times count from the start, and never go back. */
record Case(String name, List<Step> steps) {
    sealed interface Step {
        long atMillis();
    }

    record Requests(
            int line, long atMillis, int count, long everyMillis, Visit visit, Answer answer, Expectation expectation)
            implements Step {
        /** @param number from 1 */
        long millisOf(int number) {
            return atMillis + (number - 1) * everyMillis;
        }
    }

    record EngineChange(long atMillis, boolean down) implements Step {}
}
