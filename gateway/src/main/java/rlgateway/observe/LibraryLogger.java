package rlgateway.observe;

import java.io.IOException;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import rlgateway.rules.Events;

/**
 * Passes on a library's warnings and errors, less whatever could quote a secret: the arguments of the message, an
 * exception's own message and the user part of a URL. Lower levels, which dump traffic, stay off.
 */
final class LibraryLogger extends LegacyAbstractLogger {
    private static final long serialVersionUID = 1;
    private static final Pattern URL_USER = Pattern.compile("://\\S*@");

    private final transient Supplier<Events> events;

    LibraryLogger(String name, Supplier<Events> events) {
        this.name = name;
        this.events = events;
    }

    @Override
    protected void handleNormalizedLoggingCall(
            Level level,
            @Nullable Marker marker,
            @Nullable String pattern,
            Object @Nullable [] arguments,
            @Nullable Throwable thrown) {
        OutOfMemory.exitIfBehind(thrown);
        String message = Objects.requireNonNullElse(pattern, "");
        if (thrown != null
                && thrown.getMessage() != null
                && !thrown.getMessage().isEmpty()) {
            message = message.replace(thrown.getMessage(), "...");
        }
        message = URL_USER.matcher(message).replaceAll("://...@");

        // Any peer can reset a connection or speak nonsense, so that is no news.
        boolean peersFault = name.endsWith("ConnectionBase") || isPeersFault(thrown);
        Events.Level ours = peersFault ? Events.Level.DEBUG : Events.Level.WARN;
        String event = peersFault ? "connection_fault" : "library_warning";
        if (thrown == null) {
            events.get().emit(ours, event, "logger", name, "message", message);
        } else {
            StackTraceElement[] frames = thrown.getStackTrace();
            String type = thrown.getClass().getName();
            Object where = frames.length == 0 ? "" : frames[0];
            events.get().emit(ours, event, "logger", name, "message", message, "exception", type, "at", where);
        }
    }

    private boolean isPeersFault(@Nullable Throwable thrown) {
        // By name, since this package stands on no HTTP library.
        return thrown != null
                && (name.startsWith("io.vertx.core.http") || name.startsWith("io.netty.handler"))
                && (thrown instanceof IOException || thrown.getClass().getName().startsWith("io.netty.handler."));
    }

    @Override
    protected String getFullyQualifiedCallerName() {
        return LibraryLogger.class.getName();
    }

    @Override
    public boolean isTraceEnabled() {
        return false;
    }

    @Override
    public boolean isDebugEnabled() {
        return false;
    }

    @Override
    public boolean isInfoEnabled() {
        return false;
    }

    @Override
    public boolean isWarnEnabled() {
        return true;
    }

    @Override
    public boolean isErrorEnabled() {
        return true;
    }
}
