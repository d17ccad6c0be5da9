package rlgateway.engine.redis.net;

import io.netty.util.NetUtil;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.ClientSSLOptions;
import io.vertx.core.net.ConnectOptions;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.SocketAddress;
import io.vertx.redis.client.Command;
import io.vertx.redis.client.Request;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import rlgateway.client.dns.DnsResolver;
import rlgateway.engine.EngineError;
import rlgateway.rules.Events;
import rlgateway.rules.settings.Address;
import rlgateway.rules.settings.RedisSettings;
import rlgateway.rules.settings.RedisSettings.Login;
import rlgateway.rules.settings.Secret;

/** Opens one worker's connections: TCP, TLS, login, and a check that the server is fit for use. */
public final class Dialer {
    /** Giving up on a connection sooner would turn each pause of the server, as for a fork, into a reconnection. */
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(1);

    final Context context;
    final DnsResolver resolver;
    final Events events;
    private final RedisSettings settings;
    private final Duration patience;
    private final NetClient client;

    public Dialer(Context context, RedisSettings settings, DnsResolver resolver, Events events) {
        this.context = context;
        this.settings = settings;
        this.resolver = resolver;
        this.events = events;
        Duration twoTimeouts = settings.timeout().multipliedBy(2);
        this.patience = twoTimeouts.compareTo(LEAST_PATIENCE) > 0 ? twoTimeouts : LEAST_PATIENCE;
        this.client = context.owner().createNetClient();
    }

    /** What a server is to us. */
    public enum Role {
        DATA,
        SENTINEL
    }

    Future<Connection> open(Address server, InetAddress ip, Role role) {
        return client.connect(options(server, ip)).compose(socket -> {
            var connection = new Connection(context.owner(), socket, patience);
            return greet(connection, role).map(connection).onFailure(why -> connection.close(Fault.from(why)));
        });
    }

    public Future<Void> close() {
        return client.close();
    }

    private ConnectOptions options(Address server, InetAddress ip) {
        var options = new ConnectOptions()
                .setRemoteAddress(SocketAddress.inetSocketAddress(new InetSocketAddress(ip, server.port())))
                .setTimeout((int) patience.toMillis());
        RedisSettings.Tls tls = settings.tls();
        if (tls == null) {
            return options;
        }
        String name = Objects.requireNonNullElse(tls.sni(), server.host());
        if (NetUtil.createByteArrayFromIpAddressString(name) == null) {
            options.setSniServerName(name);
        }
        return options.setSsl(true).setHost(name).setPort(server.port()).setSslOptions(sslOptions(tls));
    }

    private ClientSSLOptions sslOptions(RedisSettings.Tls tls) {
        var ssl = new ClientSSLOptions()
                .setHostnameVerificationAlgorithm("HTTPS")
                .setSslHandshakeTimeout(3 * patience.toMillis())
                .setSslHandshakeTimeoutUnit(TimeUnit.MILLISECONDS);
        if (tls.caPem() != null) {
            ssl.setTrustOptions(new PemTrustOptions().addCertValue(Buffer.buffer(tls.caPem())));
        }
        if (tls.certificate() != null) {
            ssl.setKeyCertOptions(new PemKeyCertOptions()
                    .setCertValue(Buffer.buffer(tls.certificate().chainPem()))
                    .setKeyValue(Buffer.buffer(tls.certificate().keyPem().reveal())));
        }
        return ssl;
    }

    private Future<?> greet(Connection connection, Role role) {
        if (role == Role.SENTINEL && settings.deployment() instanceof RedisSettings.Sentinel sentinels) {
            return logIn(connection, sentinels.login());
        }
        Future<?> greeted = logIn(connection, settings.login());
        if (settings.database() != 0) {
            greeted = greeted.compose(
                    ok -> connection.ask(Request.cmd(Command.SELECT).arg(settings.database())));
        }
        // Fails while the server is loading its data, or wants a password that we lack.
        return greeted.compose(ok -> connection.ask(Request.cmd(Command.PING)));
    }

    private static Future<?> logIn(Connection connection, Login login) {
        Secret password = login.password();
        if (password == null) {
            return Future.succeededFuture();
        }
        Request auth = Request.cmd(Command.AUTH);
        if (login.user() != null) {
            auth.arg(login.user());
        }
        return connection.ask(auth.arg(password.reveal())).recover(thrown -> {
            // A server that does not know a command repeats its arguments, so only the start of an error is kept.
            Fault fault = Fault.from(thrown);
            String start = fault.getMessage().split("['`,]", 2)[0].strip();
            return Future.failedFuture(
                    fault.kind() == EngineError.PROTOCOL ? new Fault(fault.kind(), "login refused: " + start) : fault);
        });
    }
}
