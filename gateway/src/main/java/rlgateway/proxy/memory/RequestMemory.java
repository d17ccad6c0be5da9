package rlgateway.proxy.memory;

import io.vertx.core.Future;
import rlgateway.proxy.memory.MemoryBudget.Use;

/** One request's part of its connection's account: its head, and the pieces of both bodies that wait in a queue. */
public class RequestMemory {
    private final ConnectionMemory connection;
    private long held;
    private boolean begun;
    private boolean released;
    private boolean shed;

    RequestMemory(ConnectionMemory connection) {
        this.connection = connection;
    }

    /** Counts a piece of a body. False if there is no room: the request has been shed, and the piece is dropped. */
    public final boolean takeChunk(int length) {
        return take(ConnectionMemory.CHUNK_BYTES + length, Use.OPEN_REQUEST);
    }

    public final void giveBackChunk(int length) {
        giveBack(ConnectionMemory.CHUNK_BYTES + length);
    }

    /** A piece of the request's body, which the meter counted, has left the parser's queue. */
    public void chunkRead(int length) {
        giveBackChunk(length);
    }

    /** The response is over once this write is. */
    public void endsWith(Future<Void> lastWrite) {}

    void begin() {
        if (!released) {
            begun = true;
            connection.countOpenRequests(1);
        }
    }

    final boolean take(long bytes, Use use) {
        if (!released && !wasShed() && !tryToTake(bytes, use)) {
            shed = true;
            cutOff();
        }
        return !wasShed();
    }

    /** Ends the request where its client can see that. */
    void cutOff() {
        connection.shed();
    }

    /** Whether it was cut off for want of room, alone or with its connection. */
    public final boolean wasShed() {
        return shed || connection.wasShed();
    }

    final boolean tryToTake(long bytes, Use use) {
        boolean room = connection.tryToTake(bytes, use);
        held += room ? bytes : 0;
        return room;
    }

    final void giveBack(long bytes) {
        // One that was shed has callers that give back what they never got.
        if (!released && !shed) {
            held -= bytes;
            connection.giveBack(bytes);
        }
    }

    /** Gives back all, whatever its queues have or have not told of. */
    final void release() {
        if (!released) {
            released = true;
            connection.countOpenRequests(begun ? -1 : 0);
            connection.giveBack(held);
        }
    }
}
