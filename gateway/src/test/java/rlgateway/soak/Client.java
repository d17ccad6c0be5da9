package rlgateway.soak;

/** One user of the gateway, with one request open at a time. It writes what it sees in the books. */
interface Client {
    void perform(Errand errand) throws Exception;

    /** Closes its connection, if it has one. */
    void hangUp();
}
