import { Bug } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../design/Button";
import { EmptyState } from "../design/EmptyState";
import { Failure } from "../design/Failure";

interface State {
  error: Error | null;
}

/** Confines a bug to the screen that has it, so that the Inbox stays within reach. */
export class ScreenBoundary extends Component<{ children: ReactNode }, State> {
  override state: State = { error: null };

  static getDerivedStateFromError(error: Error): State {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <EmptyState icon={Bug} title="This screen could not be drawn">
        <p>That is a bug in Watchbill; please report it. Nothing stored is affected.</p>
        <Failure error={this.state.error} />
        <Button onClick={() => this.setState({ error: null })}>Try again</Button>
      </EmptyState>
    );
  }
}
