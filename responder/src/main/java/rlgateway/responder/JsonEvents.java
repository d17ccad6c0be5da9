package rlgateway.responder;

import io.netty.util.NetUtil;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.io.PrintWriter;
import java.net.InetSocketAddress;
import rlgateway.client.wire.Pdu;

/** Prints one JSON event a line. Server IDs are strings, since they exceed what a JSON number holds exactly. */
final class JsonEvents implements ResponderEvents {
    private final PrintWriter out;

    JsonEvents(PrintWriter out) {
        this.out = out;
    }

    /** @param showKey only for a key made here; one that was given might be real */
    void ready(Responder responder, Mode mode, boolean showKey) {
        var servers = new JsonArray();
        for (StandInServer server : responder.servers()) {
            servers.add(
                    JsonObject.of("server_id", Long.toUnsignedString(server.id()), "address", text(server.address())));
        }
        JsonObject event = named("ready")
                .put("notice", "a stand-in for tests and drills, not a production server; use only synthetic keys")
                .put("tenant", responder.tenant())
                .put("dns", text(responder.dns().address()))
                .put("servers", servers)
                .put("mode", mode.toString())
                .put("key_id", responder.key().idText());
        print(showKey ? event.put("key", responder.keyText()) : event);
    }

    void mode(Mode mode) {
        print(named("mode").put("mode", mode.toString()));
    }

    void error(String message) {
        print(named("error").put("message", message));
    }

    @Override
    public void received(Received datagram) {
        if (datagram.pdu() instanceof Pdu.RateRequest request) {
            print(from("request", datagram.serverId(), datagram.from())
                    .put("id", datagram.header().uniqueId().toString())
                    .put("resources", request.resources().size())
                    .put("guards", request.guards().size())
                    .put("label", request.label())
                    .put("duplicate", datagram.duplicate())
                    .put("verdict", verdict(datagram)));
        } else if (datagram.pdu() instanceof Pdu.LatencyReport report) {
            for (Pdu.ReportBlock block : report.reports()) {
                print(from("report", datagram.serverId(), datagram.from())
                        .put("tracker", block.tracker().id().toString())
                        .put("latency_ms", block.observedMillis()));
            }
        }
    }

    @Override
    public void refused(long serverId, InetSocketAddress from, String reason) {
        print(from("refused", serverId, from).put("reason", reason));
    }

    private static String verdict(Received datagram) {
        Pdu.RateResponse answer = datagram.answer();
        if (answer == null) {
            return "dropped";
        }
        boolean granted = answer.resources().stream().allMatch(resource -> resource.tokens() == 0)
                && answer.guards().stream().allMatch(guard -> guard.latencyMillis() < guard.thresholdMillis());
        return granted ? "allow" : "deny";
    }

    private static JsonObject from(String name, long serverId, InetSocketAddress from) {
        return named(name).put("server_id", Long.toUnsignedString(serverId)).put("from", text(from));
    }

    private static JsonObject named(String name) {
        return new JsonObject().put("event", name);
    }

    private static String text(InetSocketAddress address) {
        return NetUtil.toSocketAddressString(NetUtil.toAddressString(address.getAddress()), address.getPort());
    }

    private void print(JsonObject event) {
        out.println(event.encode());
        out.flush();
    }
}
