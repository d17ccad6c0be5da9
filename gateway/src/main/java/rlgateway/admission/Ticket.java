package rlgateway.admission;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;
import rlgateway.rules.Tracker;

/** One request's dealings with admission, from asking to the end of the exchange. Used on the request's worker only. */
public interface Ticket {
    /**
     * Asks for the decision. One of the two is called, once, perhaps before this returns, unless finished first.
     *
     * @param fault gets an internal fault, which no failure policy covers; what the request held has been given back
     */
    void decide(Consumer<Decision> answer, Consumer<RuntimeException> fault);

    /** For a caller that lets an internal fault end it, as one on a virtual clock does. */
    default void decide(Consumer<Decision> answer) {
        decide(answer, fault -> {
            throw fault;
        });
    }

    /** Forwarding starts, and with it the latency clock. */
    void forwarding();

    /** Stops or restarts the latency clock: time spent waiting for the client is not the upstream's. */
    void waitingOnClient(boolean waiting);

    /** The response has come this far: trackers that measure to this point, or an earlier one, get their sample. */
    void reached(Tracker.Measure point);

    /** The upstream failed or timed out on a request that it was sent: every sample still open ends now. */
    void upstreamFailed();

    /**
     * Settles by the status and headers of the upstream's response, or of {@code respond}.
     *
     * @param header gives a response header's value, or an empty string
     */
    void responded(int status, UnaryOperator<String> header);

    /** The {@code settle.json} pointers that still need a value from the response body; usually none. */
    List<String> jsonPointers();

    /** Settles the buckets that read this pointer. */
    void found(String jsonPointer, long used);

    /** For a body cut short, whose last value may not be the final one: it can raise the charge, never lower it. */
    void foundAtLeast(String jsonPointer, long used);

    /**
     * Ends the exchange, however it went: cancels an open decision, drops open samples and frees slots. Only the first
     * call counts.
     *
     * @param sent false if the request never reached an upstream or {@code respond}; buckets that settle refund it
     * @param then gets the shadow rules that would have denied, as soon as their verdict is in: usually at once
     */
    void finish(boolean sent, Consumer<List<String>> then);

    /** Why the engine gave no decision on the shadow rules, if it gave none. Known once {@link #finish} calls back. */
    @Nullable
    EngineError shadowError();
}
