package rlgateway.rules;

import java.util.Arrays;

/** Where diagnostics go. Any thread may call it; it never blocks, and limits the rate of each event name. */
@FunctionalInterface
public interface Events {
    Events NONE = (level, name, fields) -> {};

    enum Level {
        DEBUG,
        INFO,
        WARN,
        ERROR
    }

    /**
     * @param name a constant in snake case, such as {@code breaker_opened}
     * @param fields field names and values in turn, never a secret
     */
    void emit(Level level, String name, Object... fields);

    /** Lets the request path skip building the fields of a debug event. */
    default boolean debugging() {
        return false;
    }

    /** Reports a fault of the gateway's own by its kind and place. Its message may quote a header, so that stays out. */
    default void fault(Throwable fault) {
        error(
                "internal_fault",
                "fault",
                fault.getClass().getName(),
                "at",
                Arrays.stream(fault.getStackTrace()).limit(5).toList());
    }

    default void debug(String name, Object... fields) {
        emit(Level.DEBUG, name, fields);
    }

    default void info(String name, Object... fields) {
        emit(Level.INFO, name, fields);
    }

    default void warn(String name, Object... fields) {
        emit(Level.WARN, name, fields);
    }

    default void error(String name, Object... fields) {
        emit(Level.ERROR, name, fields);
    }
}
