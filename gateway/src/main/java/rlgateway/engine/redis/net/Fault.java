package rlgateway.engine.redis.net;

import io.vertx.redis.client.Response;
import java.nio.channels.ClosedChannelException;
import rlgateway.engine.EngineError;
import rlgateway.rules.Causes;

/** Why a command has no usable answer. The message is written for an operator, and holds no secret. */
public final class Fault extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final EngineError kind;

    public Fault(EngineError kind, String reason) {
        super(reason, null, false, false);
        this.kind = kind;
    }

    /** The server answered with an error. */
    static Fault refusal(Response error) {
        return new Fault(EngineError.PROTOCOL, error.toString());
    }

    public static Fault from(Throwable thrown) {
        if (thrown instanceof Fault known) {
            return known;
        }
        if (thrown instanceof Response unreadable) {
            return refusal(unreadable);
        }
        Throwable root = thrown;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        if (root instanceof ClosedChannelException) {
            return closedByServer();
        }
        return new Fault(EngineError.IO, Causes.plain(root));
    }

    static Fault closedByServer() {
        return new Fault(EngineError.IO, "the server closed the connection");
    }

    public EngineError kind() {
        return kind;
    }

    /** Whether the server answered with this error code, such as {@code NOSCRIPT}. */
    public boolean is(String code) {
        // Redis 6 puts the code of an error inside a script after a sentence of its own.
        return kind == EngineError.PROTOCOL
                && (getMessage().startsWith(code) || getMessage().contains(" -" + code));
    }

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
