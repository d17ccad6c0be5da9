package rlgateway.engine.redis;

import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import io.vertx.redis.client.ResponseType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;
import rlgateway.engine.redis.net.Connection;
import rlgateway.engine.redis.net.Exchange;
import rlgateway.engine.redis.net.Fault;
import rlgateway.engine.redis.net.Node;

/**
 * One run of the script, for many operations. Its argument and its reply are each one string of little-endian doubles,
 * which is the form that Lua reads and writes fastest. It is sent again only after an error that proves it did not run.
 */
final class Call implements Exchange {
    /** A full call keeps the server busy for about half a millisecond, and its reply fits on Lua's stack. */
    private static final int MAX_KEYS = 200;
    /** A redirection, an ASK and a missing script can follow one another; more than that is a loop. */
    private static final int MAX_RESENDS = 4;

    private final Outbox outbox;
    private final int lane;
    private final long deadline;
    private final List<Operation> operations = new ArrayList<>();
    private final List<byte[]> keys = new ArrayList<>();
    private ByteBuffer numbers = ByteBuffer.allocate(512).order(ByteOrder.LITTLE_ENDIAN);
    private int variant;
    private int shortestReply = Double.BYTES;
    private int longestReply = Double.BYTES;
    private List<Call> parts = List.of();
    private @Nullable Node importer;
    private boolean scriptMissing;
    private int resends;
    private boolean ended;

    /** @param header the numbers that the script reads before the first instruction */
    Call(Outbox outbox, int lane, long deadline, long... header) {
        this.outbox = outbox;
        this.lane = lane;
        this.deadline = deadline;
        for (long value : header) {
            number(value);
        }
    }

    void add(Operation operation) {
        operations.add(operation);
        operation.write(this);
    }

    /** Each takes four numbers; those that it has no use for are 0. */
    Call instruction(Script.Instruction instruction, StoreKey key, long a, long b, long c, long d) {
        keys.add(key.name());
        variant |= instruction.partBit;
        return number(instruction.code).number(a).number(b).number(c).number(d);
    }

    /** The claims of the operation that follows are checked, and take nothing. */
    void lookOnly() {
        number(Script.Instruction.LOOK.code).number(0).number(0).number(0).number(0);
    }

    Call number(long value) {
        if (!numbers.hasRemaining()) {
            numbers = ByteBuffer.allocate(4 * numbers.capacity())
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .put(numbers.flip());
        }
        numbers.putDouble((double) value);
        return this;
    }

    /** How many numbers the instruction adds to the reply. */
    void expect(int least, int most) {
        shortestReply += least * Double.BYTES;
        longestReply += most * Double.BYTES;
    }

    boolean isFull() {
        return keys.size() >= MAX_KEYS;
    }

    boolean hasEnded() {
        return ended || (!parts.isEmpty() && parts.stream().allMatch(Call::hasEnded));
    }

    int lane() {
        return lane;
    }

    long deadline() {
        return deadline;
    }

    void send() {
        if (importer != null) {
            importer.send(this);
        } else {
            outbox.topology().send(lane, this);
        }
    }

    @Override
    public void writeTo(Connection connection) {
        if (ended) {
            return;
        }
        if (importer != null) {
            connection.ask(Request.cmd(Command.ASKING));
        }
        Script script = Script.variant(variant);
        Request request = connection.needsScript(variant) || scriptMissing
                ? Request.cmd(Command.EVAL).arg(script.text)
                : Request.cmd(Command.EVALSHA).arg(script.sha);
        request.arg(keys.size());
        for (byte[] key : keys) {
            request.arg(key);
        }
        connection.write(request.arg(Arrays.copyOf(numbers.array(), numbers.position())), this);
    }

    @Override
    public void answered(@Nullable Response response) {
        if (ended) {
            return;
        }
        byte[] bytes = response != null && response.type() == ResponseType.BULK ? response.toBytes() : null;
        if (bytes == null || bytes.length < shortestReply || bytes.length > longestReply) {
            end(new Fault(EngineError.PROTOCOL, "the reply is not the script's"));
            return;
        }
        ended = true;
        DoubleBuffer reply =
                ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer();
        long now = (long) reply.get();
        for (Operation operation : operations) {
            try {
                operation.answered(now, reply);
            } catch (RuntimeException thrown) {
                outbox.callbackThrew(thrown);
            }
        }
        outbox.ended();
    }

    @Override
    public void failed(Fault fault) {
        if (!ended && !(resends++ < MAX_RESENDS && resend(fault))) {
            end(fault);
        }
    }

    void end(Fault fault) {
        if (ended) {
            return;
        }
        ended = true;
        if (!operations.isEmpty()) {
            outbox.failed(this, fault);
        }
        for (Operation operation : operations) {
            try {
                operation.failed(fault);
            } catch (RuntimeException thrown) {
                outbox.callbackThrew(thrown);
            }
        }
        parts.forEach(part -> part.end(fault));
        outbox.ended();
    }

    private boolean resend(Fault fault) {
        if (fault.is("NOSCRIPT")) {
            scriptMissing = true;
        } else if (fault.is("MOVED ") || fault.is("ASK ")) {
            Node node = outbox.topology().follow(lane, fault);
            if (node == null) {
                return false;
            }
            importer = fault.is("ASK ") ? node : null;
        } else if (fault.is("TRYAGAIN") && operations.size() > 1) {
            split();
            return true;
        } else {
            return false;
        }
        send();
        return true;
    }

    /** While a slot moves its keys are on two nodes, so each operation has to find its own. This call times them. */
    private void split() {
        parts = new ArrayList<>();
        for (Operation operation : operations) {
            Call part = outbox.newCall(lane, deadline);
            part.add(operation);
            parts.add(part);
        }
        operations.clear();
        parts.forEach(Call::send);
    }
}
