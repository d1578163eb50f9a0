package dev.weir.kafka.internal;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.common.errors.AuthorizationException;

/** Asks a cluster how it keeps a topic's messages. */
public final class Retention {
  private Retention() {}

  /** Whether only each key's last message stays. False too if the cluster may not tell. */
  public static boolean isCompacted(Topic topic) throws IOException {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic.name());
    try (Admin admin = Clients.admin(topic)) {
      return admin.describeConfigs(List.of(resource)).all().get().values().stream()
          .map(config -> config.get(TopicConfig.CLEANUP_POLICY_CONFIG))
          .anyMatch(policy -> policy != null && String.valueOf(policy.value()).contains("compact"));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof AuthorizationException) {
        return false;
      }
      throw Problems.of(topic, e);
    } catch (InterruptedException e) {
      throw new InterruptedIOException("interrupted while describing " + topic);
    }
  }
}
