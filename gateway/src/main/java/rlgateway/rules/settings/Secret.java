package rlgateway.rules.settings;

/** Text that must reach no output. */
public record Secret(String reveal) {
    @Override
    public String toString() {
        return "[hidden]";
    }
}
