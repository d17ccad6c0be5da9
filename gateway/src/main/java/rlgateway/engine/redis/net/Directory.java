package rlgateway.engine.redis.net;

import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import io.vertx.redis.client.Response;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;
import rlgateway.engine.EngineError;
import rlgateway.rules.settings.Address;

/** The question that tells which server owns each hash slot, and how to read its answer. */
interface Directory {
    Dialer.Role informantRole();

    Request question();

    /** @return the owner of each of {@code slots}, or null for one that has none */
    List<@Nullable Address> owners(@Nullable Response answer, Address informant, List<Integer> slots);

    /** Servers that the answer names and that could be asked the same question. */
    List<Address> informants(Response answer, Address informant);

    record Sentinels(String primary) implements Directory {
        @Override
        public Dialer.Role informantRole() {
            return Dialer.Role.SENTINEL;
        }

        @Override
        public Request question() {
            return Request.cmd(Command.create("sentinel"))
                    .arg("GET-MASTER-ADDR-BY-NAME")
                    .arg(primary);
        }

        @Override
        public List<@Nullable Address> owners(@Nullable Response answer, Address informant, List<Integer> slots) {
            if (answer == null) {
                throw new Fault(EngineError.PROTOCOL, "the sentinel monitors no primary named " + primary);
            }
            return Collections.nCopies(slots.size(), address(answer, informant));
        }

        @Override
        public List<Address> informants(Response answer, Address informant) {
            return List.of();
        }
    }

    /** Each range of the answer is: first slot, last slot, primary, replicas. */
    record ClusterSlots() implements Directory {
        private static final int PRIMARY = 2;

        @Override
        public Dialer.Role informantRole() {
            return Dialer.Role.DATA;
        }

        @Override
        public Request question() {
            return Request.cmd(Command.CLUSTER).arg("SLOTS");
        }

        @Override
        public List<@Nullable Address> owners(@Nullable Response answer, Address informant, List<Integer> slots) {
            if (answer == null || answer.size() == 0) {
                throw new Fault(EngineError.PROTOCOL, "the node knows of no slots; it has not joined a cluster");
            }
            List<@Nullable Address> owners = new ArrayList<>(Collections.nCopies(slots.size(), null));
            for (Response range : answer) {
                int first = range.get(0).toInteger();
                int last = range.get(1).toInteger();
                for (int i = 0; i < slots.size(); i++) {
                    if (first <= slots.get(i) && slots.get(i) <= last) {
                        owners.set(i, address(range.get(PRIMARY), informant));
                    }
                }
            }
            return owners;
        }

        @Override
        public List<Address> informants(Response answer, Address informant) {
            var nodes = new ArrayList<Address>();
            for (Response range : answer) {
                for (int i = PRIMARY; i < range.size(); i++) {
                    nodes.add(address(range.get(i), informant));
                }
            }
            return nodes;
        }
    }

    private static Address address(Response hostAndPort, Address informant) {
        Response host = hostAndPort.get(0);
        return announced(
                host == null ? "" : host.toString(),
                Integer.parseInt(hostAndPort.get(1).toString()),
                informant);
    }

    /** A node that does not know its own name leaves it out, and means the one that was used to reach it. */
    static Address announced(String host, int port, Address informant) {
        return new Address(host.isEmpty() ? informant.host() : host, port);
    }
}
