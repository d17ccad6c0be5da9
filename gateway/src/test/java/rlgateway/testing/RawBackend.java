package rlgateway.testing;

import io.vertx.core.MultiMap;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** An upstream that writes whatever bytes a test tells it to. */
public final class RawBackend implements AutoCloseable {
    /** Answers one request, whose head has been read. The connection stays open unless this closes it. */
    public interface Script {
        void answer(String requestLine, MultiMap headers, Wire wire) throws Exception;
    }

    private final ServerSocket server = new ServerSocket(0, 200, InetAddress.getLoopbackAddress());
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();

    public RawBackend(Script script) throws IOException {
        threads.execute(() -> {
            try {
                while (true) {
                    Socket socket = server.accept();
                    sockets.add(socket);
                    threads.execute(() -> serve(socket, script));
                }
            } catch (IOException closed) {
                // The test is over.
            }
        });
    }

    private static void serve(Socket socket, Script script) {
        try (Wire wire = new Wire(socket)) {
            for (String line = wire.line(); line != null; line = wire.line()) {
                script.answer(line, wire.fields(), wire);
            }
        } catch (Exception closed) {
            // One side has closed the connection, and the test judges by what the client saw.
        }
    }

    public String url() {
        return "http://127.0.0.1:" + server.getLocalPort();
    }

    /** How many connections it has accepted. */
    public int connections() {
        return sockets.size();
    }

    public long openConnections() {
        return sockets.stream().filter(socket -> !socket.isClosed()).count();
    }

    @Override
    public void close() throws IOException {
        server.close();
        for (Socket socket : sockets) {
            socket.close();
        }
        threads.shutdownNow();
    }
}
