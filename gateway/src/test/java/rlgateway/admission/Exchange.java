package rlgateway.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Consumer;
import rlgateway.rules.Refusal;
import rlgateway.rules.Request;
import rlgateway.rules.Tracker;

/** Plays the proxy's part for one request, and notes what admission tells it. */
final class Exchange {
    final Ticket ticket;
    volatile Decision decision;
    volatile RuntimeException fault;
    volatile List<String> shadowDeniedBy;
    long decidedAt;
    private boolean finished;

    Exchange(Admission admission, Request request) {
        this(admission, request, exchange -> {});
    }

    /** @param ended runs when there is a decision or a fault */
    Exchange(Admission admission, Request request, Consumer<Exchange> ended) {
        try {
            ticket = admission.ticket(request);
        } catch (Refusal refusal) {
            throw new AssertionError(refusal);
        }
        ticket.decide(
                answer -> {
                    assertOpen();
                    decidedAt = admission.scheduler.nanos();
                    decision = answer;
                    ended.accept(this);
                },
                cause -> {
                    assertOpen();
                    fault = cause;
                    ended.accept(this);
                });
    }

    private void assertOpen() {
        if (decision != null || fault != null || finished) {
            throw new AssertionError("answered twice, or after the end");
        }
    }

    boolean proceeds() {
        return decision != null && decision.proceeds();
    }

    /** @param header the value of every response header */
    Exchange respond(int status, String header) {
        ticket.forwarding();
        ticket.reached(Tracker.Measure.HEAD);
        ticket.responded(status, name -> header);
        return this;
    }

    Exchange finish() {
        return finish(proceeds());
    }

    Exchange finish(boolean sent) {
        finished = true;
        ticket.finish(sent, rules -> {
            assertThat(shadowDeniedBy).as("finished twice").isNull();
            shadowDeniedBy = rules;
        });
        return this;
    }
}
