package rlgateway.config;

/**
 * An error or a warning. It never holds a secret.
 *
 * @param source the file, or the command-line flag
 * @param line 0 if it concerns the source as a whole
 * @param setting empty if it concerns none
 * @param text what is wrong, and how to mend it
 */
public record Problem(String source, int line, String setting, String text) {
    @Override
    public String toString() {
        return source + (line > 0 ? ":" + line : "") + ": " + (setting.isEmpty() ? "" : setting + ": ") + text;
    }
}
