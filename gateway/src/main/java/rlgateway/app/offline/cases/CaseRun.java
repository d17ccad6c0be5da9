package rlgateway.app.offline.cases;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import rlgateway.app.offline.Result;
import rlgateway.app.offline.Simulator;
import rlgateway.rules.settings.Configuration;

/** Plays one case on a gateway of its own. */
final class CaseRun {
    /**
     * The first request of a line that went otherwise than expected.
     *
     * @param inAll how many of the line's requests did
     */
    record Difference(Case.Requests step, int number, Result result, int inAll) {
        Difference and(Difference other) {
            Difference first = number < other.number ? this : other;
            return new Difference(step, first.number, first.result, inAll + other.inAll);
        }
    }

    private final Case subject;
    private final Simulator gateway;
    private final Map<Integer, Difference> byLine = new TreeMap<>();

    CaseRun(Configuration configuration, Case subject) {
        this.subject = subject;
        this.gateway = new Simulator(
                configuration,
                (location, request, answer) -> location.checkAccess(request),
                subject.steps().stream().anyMatch(Case.EngineChange.class::isInstance));
    }

    List<Difference> differences() {
        for (Case.Step step : subject.steps()) {
            advanceTo(step.atMillis());
            if (step instanceof Case.Requests requests) {
                IntStream.rangeClosed(1, requests.count()).forEach(number -> send(requests, number));
            } else {
                gateway.engineDown(((Case.EngineChange) step).down());
            }
        }
        gateway.clock().runUntilIdle();
        return List.copyOf(byLine.values());
    }

    private void send(Case.Requests step, int number) {
        advanceTo(step.millisOf(number));
        gateway.start(step.visit(), step.answer(), result -> {
            if (!step.expectation().isMetBy(result)) {
                byLine.merge(step.line(), new Difference(step, number, result, 1), Difference::and);
            }
        });
    }

    private void advanceTo(long millis) {
        gateway.clock().advanceTo(TimeUnit.MILLISECONDS.toNanos(millis));
    }
}
