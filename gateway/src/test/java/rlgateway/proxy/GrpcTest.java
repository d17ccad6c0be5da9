package rlgateway.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.grpc.CallOptions;
import io.grpc.InsecureChannelCredentials;
import io.grpc.InsecureServerCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCredentials;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.TlsChannelCredentials;
import io.grpc.TlsServerCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import rlgateway.testing.Await;
import rlgateway.testing.Pki;
import rlgateway.testing.RunningGateway;

/** A grpc-java client and service on either side of the gateway, in clear text and over TLS. */
class GrpcTest {
    private static final Metadata.Key<String> DETAIL = Metadata.Key.of("detail", Metadata.ASCII_STRING_MARSHALLER);
    private static final MethodDescriptor.Marshaller<String> TEXT = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(String text) {
            return new ByteArrayInputStream(text.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream bytes) {
            try {
                return new String(bytes.readAllBytes(), UTF_8);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    };

    private static final List<Server> SERVERS = new ArrayList<>();
    private static final Map<String, ManagedChannel> CHANNELS = new TreeMap<>();
    private static final BlockingQueue<String> SERVICE_SAW = new LinkedBlockingQueue<>();
    private static RunningGateway gateway;

    private static MethodDescriptor<String, String> method(String name, MethodDescriptor.MethodType type) {
        return MethodDescriptor.newBuilder(TEXT, TEXT)
                .setFullMethodName("Test/" + name)
                .setType(type)
                .build();
    }

    private static MethodDescriptor<String, String> unary(String name) {
        return method(name, MethodDescriptor.MethodType.UNARY);
    }

    private static MethodDescriptor<String, String> count() {
        return method("Count", MethodDescriptor.MethodType.SERVER_STREAMING);
    }

    private static MethodDescriptor<String, String> chat() {
        return method("Chat", MethodDescriptor.MethodType.BIDI_STREAMING);
    }

    private static ServerServiceDefinition service() {
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder("Test");
        for (String name : List.of("Echo", "Limited")) {
            service.addMethod(unary(name), ServerCalls.asyncUnaryCall((text, replies) -> {
                replies.onNext(text);
                replies.onCompleted();
            }));
        }
        return service.addMethod(unary("Fail"), ServerCalls.asyncUnaryCall((text, replies) -> {
                    Metadata trailers = new Metadata();
                    trailers.put(DETAIL, text);
                    replies.onError(
                            Status.NOT_FOUND.withDescription("no such thing").asException(trailers));
                }))
                .addMethod(unary("Hang"), ServerCalls.asyncUnaryCall((text, replies) -> {}))
                .addMethod(count(), ServerCalls.asyncServerStreamingCall((limit, replies) -> {
                    IntStream.range(0, Integer.parseInt(limit)).forEach(each -> replies.onNext("n" + each));
                    replies.onError(Status.OUT_OF_RANGE.asException());
                }))
                .addMethod(chat(), ServerCalls.asyncBidiStreamingCall(replies -> {
                    replies.onNext("welcome");
                    return new StreamObserver<String>() {
                        @Override
                        public void onNext(String text) {
                            if (text.equals("enough")) {
                                replies.onCompleted();
                            } else {
                                replies.onNext("heard " + text);
                            }
                        }

                        @Override
                        public void onError(Throwable cause) {
                            SERVICE_SAW.add(
                                    Status.fromThrowable(cause).getCode().name());
                        }

                        @Override
                        public void onCompleted() {
                            replies.onCompleted();
                        }
                    };
                }))
                .build();
    }

    private static int serve(ServerCredentials credentials) throws IOException {
        Server server = NettyServerBuilder.forAddress(
                        new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), credentials)
                .addService(service())
                .build()
                .start();
        SERVERS.add(server);
        return server.getPort();
    }

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        Pki pki = new Pki(folder);
        String site = pki.issue("site", Pki.Key.EC_PKCS8, "tls.test");
        int plain = serve(InsecureServerCredentials.create());
        int secure = serve(TlsServerCredentials.create(
                pki.file("site.pem").toFile(), pki.file("site.key").toFile()));
        gateway = RunningGateway.start("""
                listen = [ "127.0.0.1:0", { address = "127.0.0.1:0", tls = [ %s ] } ]
                upstreams.secure { servers = ["https://127.0.0.1:%d"], tls { ca = "%s", sni = "tls.test" } }
                buckets.one { key = "$host", rate = "1/h" }
                defaults.upstream = "h2c://127.0.0.1:%d"
                locations = [
                  { path = "/Test/Limited", buckets = [one] }
                  { path = "/Test/Hang", response-timeout = 200ms }
                  { path = "/Test/Down", upstream = "h2c://127.0.0.1:%d" }
                  { path = "/Test/Private", allow = ["192.0.2.0/24"] }
                  { path = "/Test/Guarded", respond { status = 401 } }
                  { path = "/Test/Unrouted", respond { status = 404 } }
                  { host = "tls.test", upstream = secure }
                  { path = "/" }
                ]
                """.formatted(site, secure, pki.file("ca.pem"), plain, Await.freePort()));
        CHANNELS.put(
                "h2c",
                io.grpc.Grpc.newChannelBuilderForAddress(
                                "127.0.0.1", gateway.port(), InsecureChannelCredentials.create())
                        .build());
        CHANNELS.put(
                "tls",
                io.grpc.Grpc.newChannelBuilderForAddress(
                                "127.0.0.1",
                                gateway.gateway().addresses().get(1).port(),
                                TlsChannelCredentials.newBuilder()
                                        .trustManager(pki.file("ca.pem").toFile())
                                        .build())
                        .overrideAuthority("tls.test")
                        .build());
    }

    @AfterAll
    static void stop() {
        CHANNELS.values().forEach(ManagedChannel::shutdownNow);
        try {
            gateway.awaitAtRest();
        } finally {
            gateway.close();
            SERVERS.forEach(Server::shutdownNow);
        }
    }

    private static String call(String way, String name, String text) {
        return ClientCalls.blockingUnaryCall(CHANNELS.get(way), unary(name), CallOptions.DEFAULT, text);
    }

    private static StatusRuntimeException failure(String way, String name) {
        return catchThrowableOfType(StatusRuntimeException.class, () -> call(way, name, "asked"));
    }

    private static String next(BlockingQueue<String> queue) throws InterruptedException {
        return queue.poll(Await.DEADLINE.toSeconds(), TimeUnit.SECONDS);
    }

    private static StreamObserver<String> openChat(String way, BlockingQueue<String> heard) {
        return ClientCalls.asyncBidiStreamingCall(
                CHANNELS.get(way).newCall(chat(), CallOptions.DEFAULT), new StreamObserver<>() {
                    @Override
                    public void onNext(String text) {
                        heard.add(text);
                    }

                    @Override
                    public void onError(Throwable cause) {
                        heard.add(cause.toString());
                    }

                    @Override
                    public void onCompleted() {
                        heard.add("OK");
                    }
                });
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2c", "tls"})
    void unaryCallsOfAnySizePass(String way) {
        for (int size : new int[] {0, 5, 2 << 20}) {
            assertThat(call(way, "Echo", "x".repeat(size))).hasSize(size);
        }
        assertThat(gateway.logOf("/Test/Echo").getString("grpc_status")).isEqualTo("0");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2c", "tls"})
    void aServicesErrorKeepsItsMessageAndTrailers(String way) {
        StatusRuntimeException failure = failure(way, "Fail");
        assertThat(failure).hasMessage("NOT_FOUND: no such thing");
        assertThat(failure.getTrailers().get(DETAIL)).isEqualTo("asked");
        assertThat(gateway.logOf("/Test/Fail").getString("grpc_status")).isEqualTo("5");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2c", "tls"})
    void aServerStreamEndsWithItsStatus(String way) {
        Iterator<String> numbers =
                ClientCalls.blockingServerStreamingCall(CHANNELS.get(way), count(), CallOptions.DEFAULT, "2000");
        IntStream.range(0, 2000).forEach(each -> assertThat(numbers.next()).isEqualTo("n" + each));
        assertThatThrownBy(numbers::hasNext).hasMessage("OUT_OF_RANGE");
    }

    @ParameterizedTest
    @CsvSource({"h2c, client", "tls, client", "h2c, service", "tls, service"})
    void bothSidesOfAChatSpeakInTurnAndEitherEndsIt(String way, String ender) throws InterruptedException {
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        StreamObserver<String> say = openChat(way, heard);
        assertThat(next(heard)).isEqualTo("welcome");
        for (String text : List.of("one", "two")) {
            say.onNext(text);
            assertThat(next(heard)).isEqualTo("heard " + text);
        }
        if (ender.equals("client")) {
            say.onCompleted();
        } else {
            say.onNext("enough");
        }
        assertThat(next(heard)).isEqualTo("OK");
    }

    @Test
    void aCancellationReachesTheService() throws InterruptedException {
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        StreamObserver<String> say = openChat("h2c", heard);
        assertThat(next(heard)).isEqualTo("welcome");
        SERVICE_SAW.clear();
        say.onError(Status.CANCELLED.asException());
        assertThat(next(SERVICE_SAW)).isEqualTo("CANCELLED");
    }

    @ParameterizedTest
    @ValueSource(strings = {"h2c", "tls"})
    void aDenialIsResourceExhausted(String way) {
        assertThat(call(way, "Limited", "first")).isEqualTo("first");
        StatusRuntimeException denial = failure(way, "Limited");
        assertThat(denial).hasMessage("RESOURCE_EXHAUSTED: Denied by one");
        assertThat(denial.getTrailers().keys()).contains("retry-after");
    }

    @ParameterizedTest
    @CsvSource({
        "Hang, DEADLINE_EXCEEDED",
        "Down, UNAVAILABLE",
        "Private, PERMISSION_DENIED",
        "Guarded, UNAUTHENTICATED",
        "Unrouted, UNIMPLEMENTED"
    })
    void theGatewaysOwnAnswersAreGrpcStatuses(String name, Status.Code code) {
        assertThat(failure("h2c", name).getStatus().getCode()).isEqualTo(code);
        assertThat(gateway.logOf("/Test/" + name).getString("grpc_status")).isEqualTo(Integer.toString(code.value()));
    }
}
