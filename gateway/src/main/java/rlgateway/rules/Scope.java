package rlgateway.rules;

/** Where a rule's state lives. */
public enum Scope {
    /** In the configured engine. */
    ENGINE,
    /** In this process, whatever the engine. */
    LOCAL
}
