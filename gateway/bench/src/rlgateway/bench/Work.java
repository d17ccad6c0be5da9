package rlgateway.bench;

/** One load on one system. Rows that name the same work share its measurements. */
record Work(Subject subject, Load load) {
    @Override
    public String toString() {
        String arguments = load.arguments().isEmpty()
                ? ""
                : " %.24s".formatted(load.arguments().get(0));
        return "%s (%s%s)".formatted(subject.name(), load.target(), arguments);
    }
}
