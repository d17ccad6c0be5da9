package rlgateway.engine.ratelimitly;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import rlgateway.client.ClientEvents;
import rlgateway.client.discovery.Membership;
import rlgateway.rules.Causes;
import rlgateway.rules.Events;

/** Gives the client's events their names in the gateway's log. */
record ClientDiagnostics(Events events) implements ClientEvents {
    @Override
    public void serversChanged(@Nullable Membership servers) {
        if (servers == null) {
            events.error("ratelimitly_servers_expired", "reason", "DNS has failed for longer than resolver.stale");
        } else {
            events.info("ratelimitly_discovered", "servers", servers);
        }
    }

    @Override
    public void discoveryFailed(String reason) {
        events.warn("ratelimitly_discovery_failed", "reason", reason);
    }

    @Override
    public void targetSkipped(String target, String reason) {
        events.warn("ratelimitly_target_skipped", "target", target, "reason", reason);
    }

    @Override
    public void started(int port) {
        events.info("ratelimitly_client_started", "port", port);
    }

    @Override
    public void startFailed(Throwable cause, Duration retryIn) {
        events.error("ratelimitly_start_retry", "reason", Causes.plain(cause), "retry_in_ms", retryIn.toMillis());
    }

    @Override
    public void sendFailed(InetSocketAddress to, Throwable cause) {
        events.warn("ratelimitly_send_failed", "to", NetUtil.toSocketAddressString(to), "reason", Causes.plain(cause));
    }

    @Override
    public void rebound(int oldPort, int newPort) {
        events.info("ratelimitly_rebind", "old_port", oldPort, "port", newPort);
    }

    @Override
    public void rebindFailed(int port, Throwable cause) {
        events.warn("ratelimitly_rebind_failed", "port", port, "reason", Causes.plain(cause));
    }

    @Override
    public void unusableAnswer(long serverId, String reason) {
        events.warn("ratelimitly_unusable_answer", "server_id", Long.toUnsignedString(serverId), "reason", reason);
    }

    @Override
    public void countMismatch(long serverId, int asked, int answered) {
        events.warn(
                "ratelimitly_count_mismatch",
                "server_id",
                Long.toUnsignedString(serverId),
                "asked",
                asked,
                "answered",
                answered);
    }

    @Override
    public void reportDropped(String reason) {
        events.warn("ratelimitly_report_dropped", "reason", reason);
    }
}
