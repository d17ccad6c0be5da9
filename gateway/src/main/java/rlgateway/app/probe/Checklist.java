package rlgateway.app.probe;

import java.io.PrintWriter;
import java.util.Locale;

/** Prints one line for each step as it ends, so that a step that hangs is the one after the last line. */
final class Checklist {
    private final PrintWriter out;
    private boolean failed;

    Checklist(PrintWriter out) {
        this.out = out;
    }

    void pass(String step, String detail) {
        print("ok", step, detail);
    }

    /** The engine works, but not as well as it should. */
    void warn(String step, String detail) {
        print("warn", step, detail);
    }

    void fail(String step, String detail) {
        failed = true;
        print("FAIL", step, detail);
    }

    boolean hasFailed() {
        return failed;
    }

    static String millis(long nanos) {
        return String.format(Locale.ROOT, "%.2f ms", nanos / 1e6);
    }

    private void print(String status, String step, String detail) {
        out.printf("%-4s  %-10s  %s%n", status, step, detail);
        out.flush();
    }
}
