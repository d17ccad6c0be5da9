package rlgateway.rules;

import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.util.Locale;
import java.util.regex.Pattern;

/** Puts a failure into the words that an operator is shown. */
public final class Causes {
    /** Netty names the system call before the system's own words, and the peer's address after them. */
    private static final Pattern WRAPPING =
            Pattern.compile("^\\w+\\(\\.\\.\\) failed(?: with error\\(-?\\d+\\))?: |: \\S*/\\S+:\\d+$");

    private static final Pattern FIRST_CAPITAL = Pattern.compile("^[A-Z](?=[a-z])");
    private static final Pattern WORD_START = Pattern.compile("(?<=[a-z0-9])(?=[A-Z])");

    private Causes() {}

    /** Such as "connection refused". Only for a failure whose message cannot quote a request or a response. */
    public static String plain(Throwable failure) {
        Throwable root = failure;
        while (failure instanceof IOException && root.getCause() != null) {
            root = root.getCause();
        }
        if (root.getMessage() == null) {
            return kind(root);
        }
        String words = WRAPPING.matcher(root.getMessage()).replaceAll("");
        return FIRST_CAPITAL.matcher(words).replaceFirst(first -> first.group().toLowerCase(Locale.ROOT));
    }

    /** The words of its class, such as "no route to host", and nothing of its message. */
    public static String kind(Throwable failure) {
        if (failure instanceof ClosedChannelException) {
            return "connection closed";
        }
        String name = failure.getClass().getSimpleName().replace("Exception", "");
        return WORD_START.matcher(name).replaceAll(" ").toLowerCase(Locale.ROOT);
    }
}
